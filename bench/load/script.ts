import { simulate } from "rollroom/testing";
import game from "../../examples/arena/game.ts";
import { Sampler } from "../../src/client-sdk/input/sampler.ts";
import { type Identity, identityOf } from "../../src/protocol/identity.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { type Patch, patchBetween } from "../../src/sim/input/layout.ts";
import { pilotOf } from "../arena-hands.ts";
import type { Recording } from "../recording.ts";

const FRAMES = 60 * game.tickRate;

/** All that visitors need of the game, worked out beforehand so that they need not run it. */
export interface Script {
  readonly identity: Identity;
  /** For each seat and frame, the input that a real client sends, if it sends one. */
  readonly inputs: (Patch | undefined)[][];
}

/** Plays a minute of the arena with real clients, and notes their inputs. */
export async function rehearse(recording: Recording): Promise<Script> {
  const inputs = Array.from({ length: game.maxPlayers }, (): (Patch | undefined)[] => []);
  // The built declarations hide the layout.
  const rules = game as unknown as Game;
  const { layout } = rules;
  await prepare(rules);
  await simulate(game, {
    script(world) {
      const players = inputs.map(() => world.join({ play: false }));
      world.run(1000);
      const pilots = players.map(({ room }, seat) => {
        const sampler = new Sampler(layout, () => {});
        const fly = pilotOf({
          playerId: room.playerId,
          get predicted() {
            return room.predicted;
          },
          setInput(input) {
            room.setInput(input);
            sampler.set(input);
          },
        });
        return (): void => {
          fly(recording.at(seat, world.timeMs));
          const sample = sampler.sample(world.timeMs);
          inputs[seat]?.push(sample && patchBetween(layout.neutral, sample.values));
        };
      });
      for (let frame = 0; frame < FRAMES; frame++) {
        for (const fly of pilots) fly();
        world.run(1000 / game.tickRate);
      }
    },
  });
  return { identity: identityOf(rules), inputs };
}
