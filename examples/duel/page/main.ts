// Finds a match in one of three ways, and offers the next when it ends.
import { type JoinOptions, joinRoom } from "rollroom/client";
import { quickMatch, rematch } from "rollroom/lobby";
import { localRoom } from "rollroom/local";
import game, { MAX_NAME_LENGTH, tidyName } from "../game.ts";
import { byId, write } from "./dom.ts";
import { overlay, type Room, show } from "./screen.ts";

const address = new URL(location.href);
const nameField = byId<HTMLInputElement>("name");
nameField.maxLength = MAX_NAME_LENGTH;
nameField.value = sessionStorage.name ?? localStorage.name ?? "";

const randomId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join("");

let room: Room | undefined;
let search = new AbortController();
let outcome = "";

function connection(): Pick<JoinOptions, "url" | "token" | "WebSocket" | "signal"> & {
  resume: true;
} {
  const name = tidyName(nameField.value);
  sessionStorage.name = localStorage.name = name;
  localStorage.secret ??= randomId();
  const token = `${localStorage.secret} ${name}`;
  const { WebSocket } = overlay;
  return { url: address.origin, token, WebSocket, signal: search.signal, resume: true };
}

/** Shows those of the card's controls that belong to `screen`. */
function showCard(screen: "menu" | "search" | "fight" | "end", text = "", problem = ""): void {
  document.body.dataset.screen = screen;
  write("message", text);
  write("problem", problem);
}

/** The address names the room, so that a reload goes back to it. */
function setAddress(query: { invite?: string; match?: string }): void {
  address.search = `${new URLSearchParams(query)}`;
  history.replaceState(null, "", address);
}

function showMenu(problem = ""): void {
  search.abort();
  room?.leave();
  room = undefined;
  setAddress({});
  show(undefined);
  showCard("menu", "Two rounds to win. Both of you feel the same lag.", problem);
}

async function play(waiting: string, find: () => Promise<Room>, failed = showMenu): Promise<void> {
  search = new AbortController();
  const { signal } = search;
  showCard("search", waiting);
  try {
    const joined = await find();
    if (signal.aborted) return joined.leave();
    room = joined;
    show(joined);
    showCard("fight");
    joined.on("end", ({ result }) => {
      outcome = result.winnerId === joined.playerId ? "You win" : "You lose";
      showCard("end", outcome);
    });
    joined.on("status", () => joined.error && showMenu(joined.error.message));
  } catch (error) {
    if (!signal.aborted) failed((error as Error).message);
  }
}

function remember(joined: Room): Room {
  setAddress({ match: joined.id });
  return joined;
}

const playRated = (): Promise<void> =>
  play("Looking for a rival…", () =>
    quickMatch(game, {
      ...connection(),
      queue: "rated",
      onWaiting: ({ waitedMs }) =>
        write("message", `Looking for a rival… ${Math.round(waitedMs / 1000)} s`),
    }).then(remember),
  );

/** Only the host of an invitation creates its room, so a mistyped address is an error. */
const playIn = (roomId: string, create = false): Promise<void> =>
  play("Joining…", () => joinRoom(game, { ...connection(), roomId, create }));

const practise = (): Promise<void> =>
  play("", () => localRoom(game, { payload: { practice: true }, data: { name: nameField.value } }));

function playAgain(ended: Room): Promise<void> {
  // Only a room in this page can be paused.
  if ("paused" in ended) {
    ended.leave();
    return practise();
  }
  return play(
    "Joining…",
    () => rematch(ended, { signal: search.signal }).then(remember),
    (problem) => showCard("end", outcome, problem),
  );
}

byId("rated").onclick = playRated;
byId("invite").onclick = () => {
  const invite = randomId().slice(0, 16);
  setAddress({ invite });
  return playIn(invite, true);
};
byId("practice").onclick = practise;
byId("rematch").onclick = () => playAgain(room as Room);
for (const id of ["back", "leave"]) byId(id).onclick = () => showMenu();

const named = (address.searchParams.get("invite") ?? address.searchParams.get("match"))?.trim();
if (named) void playIn(named);
else showMenu();
