import type { Desync, Status } from "../../client-sdk/types.ts";
import { type LinkOptions, links } from "../../testing/links/links.ts";
import type {
  Mark,
  RoomInfo,
  Sample,
  StateTree,
  Task,
  TaskResult,
  ToPanel,
  ToProbe,
} from "../messages.ts";
import type { RoomHistory } from "./room-history.ts";

/** How much of the past a timeline shows. */
export const TIMELINE_MS = 8000;
const MAX_DESYNCS = 5;
/** A page that is stuck must not keep its pane from being removed. */
const TASK_TIMEOUT_MS = 15_000;

export type LinkName = keyof typeof links | "sliders" | "trace";

/** One copy of the user's page, and what its probe has reported. */
export class Pane {
  readonly number: number;
  readonly url: string;
  readonly spectates: boolean;
  /** Goes up to load the page afresh. */
  loads = 0;
  linkName: LinkName = "cable";
  link: LinkOptions = links.cable;
  room: RoomInfo | undefined;
  status: Status | "loading" = "loading";
  error: string | undefined;
  rttMs = 0;
  samples: Sample[] = [];
  marks: Mark[] = [];
  desyncs: Desync[] = [];
  tree: StateTree | undefined;
  /** Of the room that it joined last. Where that hides some of the state, it is this pane's alone. */
  history: RoomHistory | undefined;
  readonly #tasks = new Map<number, (answer: { result?: TaskResult; error?: string }) => void>();
  #frame: HTMLIFrameElement | undefined;
  #nextTask = 0;

  constructor(number: number, url: string, spectates: boolean) {
    this.number = number;
    this.url = url;
    this.spectates = spectates;
  }

  readonly attach = (frame: HTMLIFrameElement | null): void => {
    // Preact lets go of an old frame after it has attached the new one.
    this.#frame = frame ?? this.#frame;
  };

  get window(): Window | null | undefined {
    return this.#frame?.contentWindow;
  }

  get title(): string {
    if (this.spectates) return "Spectator";
    return this.room?.playerId ? `Player ${this.room.playerId}` : "Player";
  }

  post(message: ToProbe): void {
    this.window?.postMessage(message, new URL(this.url).origin);
  }

  run(task: Task): Promise<TaskResult> {
    const id = this.#nextTask++;
    this.post({ type: "task", id, task });
    return new Promise<TaskResult>((resolve, reject) => {
      this.#tasks.set(id, ({ result, error }) =>
        error ? reject(new Error(error)) : resolve(result),
      );
      setTimeout(reject, TASK_TIMEOUT_MS, new Error("The page did not answer."));
    }).finally(() => this.#tasks.delete(id));
  }

  /** The page is loading, and has no room. */
  reset(): void {
    this.room = this.error = this.tree = undefined;
    this.status = "loading";
    for (const answer of this.#tasks.values()) answer({ error: "The page has reloaded." });
  }

  /** Takes in the messages that concern this pane alone. */
  receive(message: ToPanel): void {
    if (message.type === "done") this.#tasks.get(message.id)?.(message);
    if (message.type === "tree") this.tree = message.tree;
    if (message.type === "desync")
      this.desyncs = [message.desync, ...this.desyncs].slice(0, MAX_DESYNCS);
    if (message.type !== "report") return;
    const isRecent = ({ atMs }: { atMs: number }): boolean => atMs > Date.now() - TIMELINE_MS;
    this.status = message.status;
    this.error = message.error;
    this.rttMs = message.rttMs;
    this.samples = [...this.samples, ...message.samples].filter(isRecent);
    this.marks = [...this.marks, ...message.marks].filter(isRecent);
  }
}
