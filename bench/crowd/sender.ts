import type { Input } from "../../examples/blobs/rules/world.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import { encodeHello, encodeInput, encodePing } from "../../src/protocol/upstream.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { STAMP_STEPS, type ViewStamp } from "../../src/sim/input/stamp.ts";
import { INPUT_MS } from "./hand.ts";

/** Of a page that draws all the others, each four to five frames back. */
function stampOf(player: number, players: number): ViewStamp {
  const others = Array.from({ length: players }, (_, i) => i + 1).filter((id) => id !== player);
  const delayOf = (id: number): number => 4 * STAMP_STEPS + ((id * id + player) % STAMP_STEPS);
  return [STAMP_STEPS, ...others.flatMap((id) => [id, delayOf(id)])];
}

/**
 * A player who sends what a page would, and reads nothing. The encoders are those of the checkout
 * that is measured, so each is given what any release asks for.
 */
export class Sender {
  readonly #game: Game;
  readonly #send: (bytes: Uint8Array) => void;
  readonly #stamp: ViewStamp | undefined;
  #seq = 0;
  #frame = 0;

  constructor(game: Game, player: number, players: number, send: (bytes: Uint8Array) => void) {
    this.#stamp = game.rewind && stampOf(player, players);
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
    const seen = split ? this.#stamp : undefined;
    const input = { seq, frame, receivedFrame, pings, patch, commands: [], seen };
    this.#send(encodeInput(input, lastFrame));
    // A ping of two arguments is of a wire on which an input cannot carry one.
    if (pings && encodePing.length > 1) {
      this.#send(Reflect.apply(encodePing, undefined, [0, receivedFrame]));
    }
    return pings;
  }
}
