import game from "../../examples/arena/game.ts";
import { Crowd } from "../../src/cli/load/crowd.ts";
import { LightClient, type LightOptions } from "../../src/cli/load/light-client.ts";
import type { Game } from "../../src/sim/game-types.ts";
import type { Script } from "./script.ts";
import { Updates } from "./updates.ts";

export const FRAME_MS = 1000 / game.tickRate;

/** Brings one player in, and resolves when the state has come. */
export type Visit = (crowd: ArenaCrowd, options: LightOptions) => Promise<unknown>;

export async function visitRollroom(
  crowd: ArenaCrowd,
  options: LightOptions,
): Promise<LightClient> {
  const client = new LightClient(crowd, options);
  const periodMs = FRAME_MS * (options.framesPerSend ?? 1);
  let lastMs = Infinity;
  client.onFrame = (_, atMs) => {
    if (atMs > lastMs) crowd.updates.came(atMs - lastMs, periodMs, FRAME_MS);
    lastMs = atMs;
  };
  await client.joined;
  return client;
}

/** The clients of `rollroom load`, in full arena rooms, with the inputs of real clients. */
export class ArenaCrowd extends Crowd {
  /** Replace it to start measuring afresh. */
  updates = new Updates();
  readonly #script: Script;
  readonly #visit: Visit;
  #rooms = 0;

  constructor(script: Script, visit: Visit = visitRollroom) {
    super(game as unknown as Game);
    this.#script = script;
    this.#visit = visit;
  }

  /** Every socket that was lost, whether or not its player came back. */
  get lost(): number {
    return this.tally.interruptions.count + this.tally.drops.count;
  }

  /** Fills a room. Its players take turns at `urls`. */
  async fill(urls: string | string[], roomId: string, more: Partial<LightOptions> = {}) {
    const { inputs } = this.#script;
    const room = this.#rooms++;
    const choices = [urls].flat();
    const visits = inputs.map((patches, seat) => {
      const script = (frame: number) => {
        const patch = patches[(97 * room + frame) % patches.length];
        return patch && { patch, commands: [] };
      };
      const url = choices[(room + seat) % choices.length] as string;
      return () => this.#visit(this, { url, roomId, script, ...more });
    });
    // The first makes the room, so that the others find it.
    await visits.shift()?.();
    await Promise.all(visits.map((visit) => visit()));
  }
}
