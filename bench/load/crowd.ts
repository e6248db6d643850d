import game from "../../examples/arena/game.ts";
import { framesIn, HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import type { Patch } from "../../src/sim/input/layout.ts";
import type { RawSocket } from "./raw-socket.ts";
import type { Script } from "./script.ts";

export const FRAME_MS = 1000 / game.tickRate;
const HEARTBEAT_FRAMES = framesIn(HEARTBEAT_MS, game.tickRate);
/** As a client on a good link addresses its inputs. */
const LEAD_FRAMES = 2;
/** The rooms take turns within a frame, so that the generator never writes for long without reading. */
const TURNS = 4;

/** One socket of a crowd. */
export interface Member {
  /** Resolves when the state has come. */
  readonly joined: Promise<void>;
  readonly socket: RawSocket;
  /** The newest frame received. */
  readonly frame: number;
  /** Why the server sent it away. */
  readonly failure: string | undefined;
  onFrame: ((frame: number, atMs: number) => void) | undefined;
  /** Once set, this one need decode nothing, and may say that it has the frames that `leader` has. */
  leader?: Member;
  /** When `frame` should have been sent, on this process's clock. */
  dueMs(frame: number): number;
  input(frame: number, patch: Patch): void;
  ping(): void;
}

export type Visit<M = Member> = (
  url: string,
  roomId: string,
  role: "player" | "spectator",
) => M | Promise<M>;

/** The load generator: every socket, with one timer for their inputs and heartbeats. */
export class Crowd<M extends Member = Member> {
  readonly visitors: M[] = [];
  /** How long after its time each frame reached a timed visitor. Empty it to start measuring. */
  latenessMs: number[] = [];
  readonly #script: Script;
  readonly #visit: Visit<M>;
  /** The players of each room. The last is timed. */
  readonly #rooms: M[][] = [];
  readonly #timer = setInterval(() => this.#tick(), FRAME_MS / TURNS);
  readonly #startMs = performance.now();
  #turn = 0;

  constructor(script: Script, visit: Visit<M>) {
    this.#visit = visit;
    this.#script = script;
  }

  get rooms(): number {
    return this.#rooms.length;
  }

  get failures(): string[] {
    return this.visitors.flatMap(({ failure }) => failure ?? []);
  }

  /** One who is not timed reads twice a second, which costs the generator far less. */
  async enter(url: string, roomId: string, role: "player" | "spectator", timed: boolean) {
    const visitor = await this.#visit(url, roomId, role);
    await visitor.joined;
    this.visitors.push(visitor);
    visitor.socket.lazy = !timed;
    return visitor;
  }

  /** A relay's pongs do not tell the room's time, so its spectators need a `player` who does. */
  time(visitor: M, player = visitor): void {
    visitor.onFrame = (frame, atMs) => this.latenessMs.push(atMs - player.dueMs(frame));
  }

  /** Fills a room, and returns the player who came last, and so is sent each frame last. */
  async fill(url: string, roomId: string): Promise<M> {
    const others = await Promise.all(
      Array.from({ length: game.maxPlayers - 1 }, () => this.enter(url, roomId, "player", false)),
    );
    const last = await this.enter(url, roomId, "player", true);
    for (const other of others) other.leader = last;
    this.#rooms.push([...others, last]);
    return last;
  }

  leave(): void {
    clearInterval(this.#timer);
    for (const { socket } of this.visitors) socket.destroy();
  }

  #tick(): void {
    // By the clock, so that a generator which is held up still sends all that it should.
    for (; this.#turn < (TURNS * (performance.now() - this.#startMs)) / FRAME_MS; this.#turn++) {
      const frame = Math.floor(this.#turn / TURNS);
      for (let room = this.#turn % TURNS; room < this.#rooms.length; room += TURNS) {
        const players = this.#rooms[room] as M[];
        const addressed = (players.at(-1) as M).frame + LEAD_FRAMES;
        this.#script.inputs.forEach((inputs, seat) => {
          const patch = inputs[(frame + 97 * room) % inputs.length];
          if (patch) players[seat]?.input(addressed, patch);
        });
      }
      const period = TURNS * HEARTBEAT_FRAMES;
      for (let i = this.#turn % period; i < this.visitors.length; i += period) {
        this.visitors[i]?.ping();
      }
    }
  }
}
