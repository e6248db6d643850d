import { simulate } from "rollroom/testing";
import game from "../../examples/arena/game.ts";
import { same } from "../../src/base/equal.ts";
import { clientOf } from "../../src/client-sdk/facade.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { type Patch, patchBetween } from "../../src/sim/input/layout.ts";
import { arenaInputOf } from "../arena-hands.ts";
import type { Recording } from "../recording.ts";

const FRAMES = 60 * game.tickRate;

/** All that visitors need of the game, worked out beforehand so that they need not run it. */
export interface Script {
  /** For each seat and frame, the input that a real client sends, if it sends one. */
  readonly inputs: (Patch | undefined)[][];
}

/** Plays a minute of the arena with real clients, and notes their inputs. */
export async function rehearse(recording: Recording): Promise<Script> {
  const inputs = Array.from({ length: game.maxPlayers }, (): (Patch | undefined)[] => []);
  // The built declarations hide the layout.
  const rules = game as unknown as Game;
  const { layout } = rules;
  const held = inputs.map(() => layout.neutral);
  await prepare(rules);
  await simulate(game, {
    script(world) {
      const players = inputs.map(() => world.join({ play: false }));
      world.run(1000);
      // On a perfect link, each input that a client sends changes its values on one frame.
      const client = clientOf(players[0]?.room);
      client.on("confirmed", () => {
        for (const [seat, { values }] of client.mode.simulation.roster.entries()) {
          const changed = !same(values, held[seat]);
          inputs[seat]?.push(changed ? patchBetween(layout.neutral, values) : undefined);
          held[seat] = layout.carry(values);
        }
      });
      while ((inputs[0] as unknown[]).length < FRAMES) {
        for (const [seat, { room }] of players.entries()) {
          room.setInput(arenaInputOf(recording.at(seat, world.timeMs)));
        }
        world.run(1000 / game.tickRate);
      }
    },
  });
  return { inputs: inputs.map((frames) => frames.slice(0, FRAMES)) };
}
