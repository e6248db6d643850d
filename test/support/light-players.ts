import { CLOSE_NORMAL, isPassing } from "../../src/protocol/closing.ts";
import { decodeDownstream, ERROR, WELCOME } from "../../src/protocol/downstream.ts";
import { typeOf } from "../../src/protocol/header.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import { encodeHello, encodeInput, encodeLeave, encodePing } from "../../src/protocol/upstream.ts";

/**
 * A player in a simulated world who simulates nothing and has no link, so that hundreds are cheap.
 * It beats, and comes back to its seat at the next beat after losing its socket.
 */
export class LightPlayer {
  /** Those that its present socket was sent. */
  messages = 0;
  welcome;
  errors = [];
  /** The player id under which it said goodbye. */
  leftAs;
  #world;
  #secret;
  #socket;
  #attempt = 0;
  #hasSeat = false;
  #hasLeft = false;
  #inputFrame = 0;

  constructor(world, index) {
    this.#world = world;
    this.#secret = `${index}`.padStart(32, "f");
    this.#beat();
  }

  input(patch, aheadFrames) {
    if (!this.welcome) return;
    const [last, receivedFrame] = [this.#inputFrame, this.#world.server.lastCommit.frame];
    const frame = Math.max(last, receivedFrame + aheadFrames);
    this.#inputFrame = frame;
    this.#socket.received(
      encodeInput({ frame, receivedFrame, pings: false, patch, commands: [] }, last),
    );
  }

  /** Returns whether it has gone, which takes a socket unless the room has turned it away. */
  leave() {
    if (this.welcome && !this.#hasLeft) {
      this.#hasLeft = true;
      this.leftAs = this.welcome.playerId;
      this.#socket.received(encodeLeave());
    }
    return this.#hasLeft;
  }

  #beat() {
    if (this.#hasLeft) return;
    this.#world.time.after(HEARTBEAT_MS, () => this.#beat());
    if (this.#socket) this.#socket.received(encodePing(this.#world.server.lastCommit.frame));
    else this.#connect();
  }

  #connect() {
    const { server } = this.#world;
    const secret = this.#secret;
    this.messages = this.#inputFrame = 0;
    this.#socket = server.accept({
      send: (bytes) => {
        this.messages++;
        if (typeOf(bytes[0]) === ERROR) {
          const { code } = decodeDownstream(bytes).error;
          this.errors.push(code);
          this.#hasLeft ||= !isPassing(code);
        }
        if (typeOf(bytes[0]) !== WELCOME) return;
        this.welcome = decodeDownstream(bytes).welcome;
        this.#hasSeat = true;
      },
      close: (code) => {
        // The match has ended.
        this.#hasLeft ||= code === CLOSE_NORMAL;
        this.#socket = this.welcome = undefined;
      },
      unsentBytes: () => 0,
    });
    const page = { secret, instance: secret, attempt: ++this.#attempt, returning: this.#hasSeat };
    const hello = { ...identityOf(server.game), ...page, role: "player", json: "{}" };
    this.#socket?.received(encodeHello({ ...hello, epoch: 0, frame: 0 }));
  }
}

/** They arrive evenly over `withinMs`. The list grows as they do. */
export function addLightPlayers(world, count, withinMs) {
  const players = [];
  for (let index = 0; index < count; index++) {
    world.time.after((index * withinMs) / count, () => players.push(new LightPlayer(world, index)));
  }
  return players;
}

/** The checkers of `simulate` count seats at its end, and know only of real players. */
export function removeLightPlayers(world, players) {
  const untilMs = world.timeMs + 20_000;
  while (players.filter((it) => !it.leave()).length && world.timeMs < untilMs) world.run(100);
  world.run(500);
}
