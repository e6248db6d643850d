import { messageOf } from "../../base/error.ts";
import { counted } from "../../base/text.ts";
import { roomPath } from "../../protocol/url.ts";
import type { LinkOptions } from "../../testing/links/links.ts";
import { Trace } from "../../testing/links/trace.ts";
import { askServer } from "../ask-server.ts";
import type { RoomInfo, Setup, ToPanel } from "../messages.ts";
import type { Segment } from "../segments.ts";
import { type LinkName, Pane } from "./pane.ts";
import { Recording } from "./recording.ts";
import { RoomHistory } from "./room-history.ts";

/** All that the panel knows, and all that its buttons do. */
export class Session {
  readonly setup: Setup;
  panes: Pane[] = [];
  /** The pane that has the keys, and whose state is shown. */
  selected: Pane | undefined;
  /** Whether every page's first join goes to `roomId`, whichever room it names. */
  together = true;
  /** The first room that a page named, until there is a fresh one or a page moves on. */
  roomId: string | undefined;
  /** The frame that the panes are drawing, if that is not the present. */
  pastFrame: number | undefined;
  notice: string | undefined;
  /** While no other pane has been sent to `roomId` and none has got in, this one may name another. */
  #onlyNamedBy: Pane | undefined;
  readonly #openPaths = new Set<string>();
  /** Of the room that was joined last, for when its panes have gone. */
  #lastHistory: RoomHistory | undefined;

  constructor(setup: Setup) {
    this.setup = setup;
    for (let i = 0; i < setup.players; i++) this.add(false);
  }

  get isFull(): boolean {
    return this.panes.length >= this.setup.paneUrls.length;
  }

  /** Of the selected pane's room. */
  get history(): RoomHistory | undefined {
    return this.selected?.history ?? this.#lastHistory;
  }

  get recording(): Recording {
    return this.history?.recording ?? new Recording();
  }

  add(spectates: boolean): void {
    const number = this.setup.paneUrls.findIndex((_, i) =>
      this.panes.every((it) => it.number !== i),
    );
    if (number < 0) return;
    const pane = new Pane(number, this.setup.paneUrls[number] as string, spectates);
    this.panes = [...this.panes, pane];
    this.selected ??= pane;
  }

  async remove(pane: Pane): Promise<void> {
    await this.#leave(pane);
    this.panes = this.panes.filter((other) => other !== pane);
    if (this.selected === pane) this.#choose(this.panes[0]);
  }

  /** A page that has joined reloads itself, and so keeps the address that it has moved to. */
  reload(pane: Pane): void {
    if (pane.room) pane.post({ type: "reload" });
    else pane.loads++;
    pane.reset();
  }

  /** The new room is made with the old one's payload, since the page will not know to make it. */
  async freshRoom(): Promise<void> {
    const roomId = `playground-${Date.now().toString(36)}`;
    const { token } = this.setup;
    // If that is refused, the first join creates the room, or shows why it cannot.
    await this.panes
      .find((pane) => pane.room)
      ?.run({ name: "create room", roomId, token })
      .catch(() => {});
    await Promise.all(this.panes.map((pane) => this.#leave(pane)));
    this.together = true;
    this.roomId = roomId;
    this.#onlyNamedBy = this.#lastHistory = this.pastFrame = this.notice = undefined;
    for (const pane of this.panes) {
      pane.history = undefined;
      pane.loads++;
      pane.reset();
    }
  }

  dismissNotice(): void {
    this.notice = undefined;
  }

  select(pane: Pane): void {
    pane.window?.focus();
    this.#choose(pane);
  }

  setLink(pane: Pane, name: LinkName, link: LinkOptions): void {
    Object.assign(pane, { linkName: name, link });
    this.#configure();
  }

  async useTrace(pane: Pane, file: File): Promise<void> {
    await this.#orNotice(`${file.name} is not a trace.`, async () => {
      const trace = await file.text();
      // Here, so that a mistake is shown and the pane keeps the link that it had.
      new Trace(trace);
      this.setLink(pane, "trace", { trace });
    });
  }

  toggle(path: string): void {
    if (!this.#openPaths.delete(path)) this.#openPaths.add(path);
    this.#configure();
  }

  /** With no frame, goes back to the match as it is. */
  show(frame: number | undefined): void {
    this.pastFrame = frame === undefined ? undefined : this.recording.find(frame)?.frame;
    for (const pane of this.panes) this.#showIn(pane);
  }

  /** Panes in other rooms than the selected one's stay at their present. */
  pastFrameIn({ room }: Pane): number | undefined {
    return room && this.history?.isOf(room) ? this.pastFrame : undefined;
  }

  step(direction: 1 | -1): void {
    this.show(this.recording.neighbourOf(this.pastFrame ?? this.recording.lastFrame, direction));
  }

  async replay(): Promise<Uint8Array | undefined> {
    const { history } = this;
    if (!history) return undefined;
    if (history.room.hidesState) return this.#download(history);
    await history.checked;
    const { recording, room } = history;
    const { missingFrames } = recording;
    const bytes = await this.#orNotice("The replay was not saved.", () => recording.toReplay(room));
    if (bytes && missingFrames) {
      this.notice = `The replay skips ${counted(missingFrames, "frame")} that passed while no pane was in the room.`;
    }
    return bytes;
  }

  receive({ source, origin, data }: MessageEvent<ToPanel>): void {
    const pane = this.panes.find(({ window }) => window === source);
    if (!pane || origin !== new URL(pane.url).origin) return;
    pane.receive(data);
    if (data.type === "loaded") pane.reset();
    if (data.type === "joining") this.#route(pane, data.roomId);
    if (data.type === "joined") this.#joined(pane, data.room);
    if (data.type === "focused") this.#choose(pane);
    if (data.type === "segment") pane.history?.recording.addSegment(data.segment);
    if (data.type === "frames")
      pane.history?.recording.addFrames(data.epoch, data.after, data.frames);
    if (data.type === "cannot show") {
      this.show(undefined);
      this.notice = `Frame ${data.frame} cannot be shown: ${pane.title}'s page has other rules than the room had then.`;
    }
    if (data.type === "loaded") this.#configure();
  }

  /** Panes that are sent only states have no records, and then the file must come from the server. */
  #download(history: RoomHistory): Promise<Uint8Array | undefined> {
    const { token } = this.setup;
    const { server, roomId } = history.room;
    // A page has the origin that the server expects, and a token of its own.
    const pane = this.panes.find(({ room }) => room && history.isOf(room));
    return this.#orNotice(
      "In state mode the replay comes from the server, which must allow the action admin. Give the playground a --token for that.",
      async () =>
        ((await pane?.run({ name: "download replay", token })) as Uint8Array | undefined) ??
        askServer(`${server}${roomPath(roomId)}/replay`, token),
    );
  }

  #route(pane: Pane, named: string): void {
    const isFirst = !this.roomId || pane === this.#onlyNamedBy;
    if (isFirst) this.roomId = named;
    this.#onlyNamedBy = isFirst ? pane : undefined;
    pane.post({ type: "route", roomId: (this.together && this.roomId) || named });
  }

  #choose(pane: Pane | undefined): void {
    const before = this.history?.room.roomId;
    this.selected = pane;
    if (this.history?.room.roomId !== before) this.show(undefined);
    this.#configure();
  }

  #joined(pane: Pane, room: RoomInfo): void {
    const known = room.hidesState
      ? [pane.history]
      : [this.#lastHistory, ...this.panes.map(({ history }) => history)];
    const history = known.find((it) => it?.isOf(room)) ?? new RoomHistory(room);
    const hasMoved = !pane.history?.isOf(room);
    if (hasMoved) pane.desyncs = [];
    Object.assign(pane, { room, history, status: "connected" });
    this.roomId = room.roomId;
    this.#onlyNamedBy = undefined;
    this.#lastHistory = history;
    if (hasMoved && pane === this.selected) this.show(undefined);
    const check = async (segment: Segment) => !!(await pane.run({ name: "check", segment }));
    void history.joined(room, check).then((hasForgotten) => {
      if (!hasForgotten) return this.#showIn(pane);
      this.notice = "The rules have changed, so the history and the replay start anew from here.";
      for (const each of this.panes) each.desyncs = [];
      this.show(undefined);
    });
  }

  #showIn(pane: Pane): void {
    const frame = this.pastFrameIn(pane);
    const past = frame === undefined ? undefined : pane.history?.recording.find(frame);
    pane.post({ type: "show", past });
  }

  #configure(): void {
    for (const pane of this.panes) {
      const { spectates, link } = pane;
      const openPaths = pane === this.selected ? [...this.#openPaths] : undefined;
      pane.post({ type: "settings", settings: { spectates, link, openPaths } });
    }
  }

  async #leave(pane: Pane): Promise<void> {
    if (pane.room) await pane.run({ name: "leave" }).catch(() => {});
  }

  async #orNotice<T>(advice: string, work: () => Promise<T>): Promise<T | undefined> {
    this.notice = undefined;
    try {
      return await work();
    } catch (thrown) {
      this.notice = `${advice} ${messageOf(thrown)}`;
      return undefined;
    }
  }
}
