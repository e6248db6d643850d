import type { Input } from "../../examples/blobs/rules/world.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import { encodeHello, encodeInput, encodePing } from "../../src/protocol/upstream.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { INPUT_MS } from "./hand.ts";

/**
 * A player who sends what a page would, and reads nothing. The encoders are those of the checkout
 * that is measured, so each is given what any release asks for.
 */
export class Sender {
  readonly #game: Game;
  readonly #send: (bytes: Uint8Array) => void;
  #seq = 0;
  #frame = 0;

  constructor(game: Game, player: number, send: (bytes: Uint8Array) => void) {
    this.#game = game;
    this.#send = send;
    const secret = `${player}`.padStart(32, "f");
    const fresh = { instance: secret, attempt: 1, returning: false, epoch: 0, frame: 0 };
    send(encodeHello({ ...identityOf(game), ...fresh, role: "player", secret, json: "{}" }));
  }

  /** Returns whether a heartbeat went with it. */
  input({ aim, split }: Input, wantedFrame: number, receivedFrame: number): boolean {
    const lastFrame = this.#frame;
    const frame = Math.max(lastFrame + 1, wantedFrame);
    this.#frame = frame;
    const steps = Math.trunc(aim / (this.#game.input.aim?.resolution ?? 1));
    const seq = ++this.#seq;
    const pings = seq % (HEARTBEAT_MS / INPUT_MS) === 0;
    const patch = split ? [steps, 1] : [steps];
    const input = { seq, frame, receivedFrame, pings, patch, commands: [] };
    this.#send(encodeInput(input, lastFrame));
    // A ping of two arguments is of a wire on which an input cannot carry one.
    if (pings && encodePing.length > 1) {
      this.#send(Reflect.apply(encodePing, undefined, [0, receivedFrame]));
    }
    return pings;
  }
}
