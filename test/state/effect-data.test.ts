import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, effect, input, plain, slab, table } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { play, seated } from "../support/play.ts";
import { failure } from "./support.ts";

class Shot {
  power = 0;
  doubled() {
    return 2 * this.power;
  }
}
const dust = slab({ motes: table(5, { x: "f32" }) });

const game = defineGame({
  name: "range",
  version: 1,
  tickRate: 30,
  maxPlayers: 2,
  input: { fire: input.press() },
  effects: { fired: effect() },
  store: plain({ classes: { Shot }, parts: { dust }, caches: ["shot"] }),
  setup: () => ({ last: new Shot(), dust: dust.create() }),
  step(state, ctx) {
    if (!ctx.players.some((player) => player.input.fire)) return;
    state.last.power++;
    // The state has a cache of this name, which must not take the field out of the data.
    ctx.emit("fired", { shot: state.last });
  },
});

const open = { visibleTo: (state) => state, effectVisibleTo: () => true };

test.each([
  ["inputs", game],
  ["state", stateMode(game, open)],
])("in %s mode an emitted instance is played once, as an instance", (_, game) =>
  play(
    (world) => {
      const players = [seated(world), seated(world)];
      const heard = players.map(({ room }) => {
        const calls = [];
        room.onEffect("fired", {
          play: ({ shot }) => void calls.push(`play ${shot.doubled()}`),
          confirm: (_, { shot }) => calls.push(`confirm ${shot.doubled()}`),
          cancel: () => calls.push("cancel"),
        });
        return calls;
      });
      for (let shots = 0; shots < 2; shots++) {
        players[0].room.setInput({ fire: true });
        world.run(1000);
      }
      for (const calls of heard) {
        expect(calls).toEqual(["play 2", "confirm 2", "play 4", "confirm 4"]);
      }
    },
    { game },
  ),
);

test("a part in an effect's data is refused by name", () => {
  const step = (state, ctx) => ctx.emit("fired", { all: [state.dust] });
  const simulation = new Simulation({ ...game, step }).setup(checkpointOf(1));
  expect(failure(() => simulation.step(emptyRecord()))).toMatch(
    /An effect's data cannot hold the part "dust"/,
  );
});
