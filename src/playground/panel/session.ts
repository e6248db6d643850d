import { messageOf } from "../../base/error.ts";
import type { LinkOptions } from "../../testing/links/links.ts";
import { Trace } from "../../testing/links/trace.ts";
import type { RoomInfo, Setup, ToPanel } from "../messages.ts";
import { type LinkName, Pane } from "./pane.ts";
import { Recording } from "./recording.ts";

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
  readonly #openPaths = new Set<string>();
  #shared = new Recording();
  /** Where all are sent the same match, one pane records it for all. */
  #recorder: Pane | undefined;

  constructor(setup: Setup) {
    this.setup = setup;
    for (let i = 0; i < setup.players; i++) this.add(false);
  }

  get isFull(): boolean {
    return this.panes.length >= this.setup.paneUrls.length;
  }

  get recording(): Recording {
    return this.#recordingOf(this.selected);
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
    if (this.selected === pane) this.selected = this.panes[0];
    this.#configure();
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
    this.#enter(roomId);
    for (const pane of this.panes) {
      pane.loads++;
      pane.reset();
    }
  }

  dismissNotice(): void {
    this.notice = undefined;
  }

  select(pane: Pane): void {
    pane.window?.focus();
    this.selected = pane;
    this.#configure();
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

  step(direction: 1 | -1): void {
    this.show(this.recording.neighbourOf(this.pastFrame ?? this.recording.lastFrame, direction));
  }

  /** Panes that are sent only states have no records, and then the file must come from the server. */
  async replay(): Promise<Uint8Array | undefined> {
    const pane = this.panes.find(({ room }) => room);
    const room = pane?.room;
    if (!room) return undefined;
    if (!room.hidesState) return this.#shared.toReplay(room);
    return this.#orNotice(
      "In state mode the replay comes from the server, which must allow the action admin. Give the playground a --token for that.",
      () => pane.run({ name: "download replay", token: this.setup.token }),
    );
  }

  receive({ source, origin, data }: MessageEvent<ToPanel>): void {
    const pane = this.panes.find(({ window }) => window === source);
    if (!pane || origin !== new URL(pane.url).origin) return;
    pane.receive(data);
    if (data.type === "loaded") pane.reset();
    if (data.type === "joining") {
      this.roomId ??= data.roomId;
      pane.post({ type: "route", roomId: this.together ? this.roomId : data.roomId });
    }
    if (data.type === "joined") this.#joined(pane, data.room);
    if (data.type === "focused") this.selected = pane;
    if (this.#records(pane)) {
      if (data.type === "segment") this.#recordingOf(pane).addSegment(data.segment);
      if (data.type === "frames") this.#recordingOf(pane).addFrames(data.frames);
    }
    const recorderIsGone = pane === this.#recorder && pane.status !== "connected";
    if (["loaded", "joined", "focused"].includes(data.type) || recorderIsGone) this.#configure();
  }

  #joined(pane: Pane, room: RoomInfo): void {
    if (room.roomId !== this.roomId) this.#enter(room.roomId);
    pane.room = room;
    pane.status = "connected";
    this.#showIn(pane);
  }

  #enter(roomId: string): void {
    this.roomId = roomId;
    this.#shared = new Recording();
    this.#recorder = undefined;
    for (const pane of this.panes) Object.assign(pane, { recording: new Recording(), desyncs: [] });
    this.show(undefined);
  }

  #records(pane: Pane): boolean {
    const { room } = pane;
    return !!room && room.roomId === this.roomId && (room.hidesState || pane === this.#recorder);
  }

  #recordingOf(pane: Pane | undefined): Recording {
    return pane && this.panes.some(({ room }) => room?.hidesState) ? pane.recording : this.#shared;
  }

  #showIn(pane: Pane): void {
    const past =
      this.pastFrame === undefined ? undefined : this.#recordingOf(pane).find(this.pastFrame);
    pane.post({ type: "show", past });
  }

  #configure(): void {
    const canRecord = (pane: Pane | undefined): boolean =>
      !!pane &&
      this.panes.includes(pane) &&
      pane.status === "connected" &&
      pane.room?.roomId === this.roomId;
    if (!canRecord(this.#recorder)) this.#recorder = this.panes.find(canRecord) ?? this.#recorder;
    for (const pane of this.panes) {
      const { spectates, link } = pane;
      const openPaths = pane === this.selected ? [...this.#openPaths] : undefined;
      const settings = { spectates, link, records: this.#records(pane), openPaths };
      pane.post({ type: "settings", settings });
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
