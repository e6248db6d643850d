// A state may hold NaN, but mostly that is a misspelt name, and all it does is make things vanish.
import type { Simulation } from "../../sim/simulation.ts";
import { pathsOfNaN } from "./find-nan.ts";

/** As much of a client as this reads. */
interface Joined {
  readonly id: string;
  readonly status: string;
  readonly error: { readonly code: string } | null;
  readonly confirmed: { readonly state: unknown };
  readonly mode: { readonly simulation: Simulation };
  on(name: "status", listener: () => void): unknown;
}
type Join = (options: unknown) => Promise<Joined>;

/** What `joinRoom` calls around each join, if it is set. */
const JOIN_HOOK = Symbol.for("rollroom.join");
const IGNORED = "rollroom ignored NaN";
const MIN_PAUSE_MS = 250;
/** A large state is searched seldom, so that this takes at most 1% of the page's time. */
const PAUSE_PER_SEARCH = 100;

/** Above Vite's overlay, and clear of its message. */
const STYLE = `
  :host { all: initial; position: fixed; inset: auto 8px 8px; z-index: 100000; }
  div { max-width: 640px; margin: auto; padding: 10px 14px; border-left: 4px solid #ffb454;
    border-radius: 6px; background: #2b2418; color: #f2ece3; font: 14px / 1.5 system-ui, sans-serif;
    box-shadow: 0 2px 12px #0008; overflow-wrap: anywhere; }
  p { margin: 0; }
  code { color: #ffb454; font-weight: bold; }
  a, button { display: inline-block; margin: 6px 8px 0 0; padding: 6px 12px; border: 0; border-radius: 6px;
    background: #4a3f2b; color: inherit; font: inherit; text-decoration: none; cursor: pointer; }
  a { background: #ffb454; color: #1b1508; font-weight: 600; }`;

/** The same for one field of every entity. */
const fieldOf = (path: string): string => path.replace(/\(.*?\)|\[.*?\]/g, "");

const ignoredFields = (): string[] => localStorage.getItem(IGNORED)?.split("\n") ?? [];

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  children: (Node | string)[],
  fields: Partial<HTMLElementTagNameMap[Tag]> = {},
): HTMLElement {
  const made = Object.assign(document.createElement(tag), fields);
  made.append(...children);
  return made;
}

/** Every window of a room gets the same link. There is none if the page does not read `?room=`. */
function freshRoomLink(roomId: string): HTMLElement[] {
  const url = new URL(location.href);
  if ((url.searchParams.get("room") || roomId).trim().toLowerCase() !== roomId) return [];
  const [, name = "", number = 1] = /^(.*?)(?:-(\d{1,6}))?$/.exec(roomId) ?? [];
  url.searchParams.set("room", `${name.slice(0, 56)}-${+number + 1}`);
  return [element("a", ["Open a fresh room"], { href: url.href })];
}

function noticeOf(paths: string[], roomId: string, isInPlayground: boolean): HTMLElement {
  const notice = document.createElement("rollroom-notice");
  const ignore = (): void => {
    const fields = new Set([...ignoredFields(), ...paths.map(fieldOf)]);
    localStorage.setItem(IGNORED, [...fields].join("\n"));
    notice.remove();
  };
  const text = element("p", [
    element("code", [paths[0] as string]),
    " is NaN. Look for a misspelt name, a field that was never set, or a division by 0.",
    " A room keeps its state when you save, so mend the game and then ",
    isInPlayground ? "press Fresh room." : "go to another room.",
  ]);
  const links = isInPlayground ? [] : freshRoomLink(roomId);
  const button = element("button", ["It is meant to be NaN"], { onclick: ignore });
  const box = element("div", [text, ...links, button], { role: "alert" });
  notice.attachShadow({ mode: "open" }).append(element("style", [STYLE]), box);
  return notice;
}

function watch(client: Joined, isInPlayground: boolean): void {
  let shown: { path: string; notice: HTMLElement } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function findPaths(): string[] {
    // A NaN may be why the game threw, so a room that has stopped keeps its notice.
    if (client.status === "closed" && client.error?.code !== "game_error") return [];
    try {
      const ignored = ignoredFields();
      const paths = pathsOfNaN(client.mode.simulation.game, client.confirmed.state);
      return paths.filter((path) => !ignored.includes(fieldOf(path)));
    } catch {
      // A state that cannot be walked must not become an error of the page's.
      return [];
    }
  }

  function search(): void {
    const startMs = performance.now();
    const paths = findPaths();
    if (!(shown && paths.includes(shown.path))) {
      shown?.notice.remove();
      const [path] = paths;
      shown = path ? { path, notice: noticeOf(paths, client.id, isInPlayground) } : undefined;
      if (shown) document.documentElement.append(shown.notice);
    }
    const pauseMs = Math.max(MIN_PAUSE_MS, PAUSE_PER_SEARCH * (performance.now() - startMs));
    clearTimeout(timer);
    if (client.status !== "closed") timer = setTimeout(search, pauseMs);
  }
  client.on("status", search);
  search();
}

/** Searches the confirmed state of each room that the page joins, and names the first NaN on the page. */
export function watchForNaN(): void {
  const playgroundsHook = Reflect.get(globalThis, JOIN_HOOK);
  Reflect.set(globalThis, JOIN_HOOK, async (options: unknown, join: Join) => {
    const client: Joined = await (playgroundsHook?.(options, join) ?? join(options));
    watch(client, !!playgroundsHook);
    return client;
  });
}
