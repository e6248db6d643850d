import { Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { blend, defineGame, input, lagCompensation, plain } from "../../src/sim/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

class Ship {
  at = new Vector3();
  turn = new Quaternion();
  trail = [0, 5];
  cell = Float32Array.of(0, 5);
  get x() {
    return this.at.x;
  }
  set x(x) {
    this.at.x = x;
  }
  left() {
    return this.at.x - 8;
  }
}
class Fleet {
  ships = [];
  saw = [];
  get size() {
    return Object.keys(this.ships).length;
  }
}

const LIST = { 0: "linear" };
const SHIP = { at: { x: "linear" }, turn: "quaternion", trail: LIST, cell: LIST };
const fleetWith = (each) =>
  defineGame({
    ...{ name: "fleet", version: 1, tickRate: 20, maxPlayers: 4 },
    input: { fire: input.button() },
    store: plain({ classes: { Fleet, Ship, Vector3, Quaternion } }),
    view: blend({ ships: { each, id: (_, id) => id, owner: (_, id) => id } }),
    rewind: lagCompensation({ inputs: ["fire"] }),
    setup: () => new Fleet(),
    onJoin: (state, { id }) => (state.ships[id] = new Ship()),
    onLeave: (state, { id }) => delete state.ships[id],
    step(state, ctx) {
      state.ships.forEach((ship) => {
        ship.at.x = ship.trail[0] = ship.cell[0] = ctx.frame;
        ship.turn.setFromAxisAngle(new Vector3(0, 1, 0), ctx.frame / 100);
      });
      for (const player of ctx.players.filter(({ input }) => input.fire)) {
        const seen = ctx.seenBy(player);
        if (seen.ships[1]) state.saw.push({ ...read(seen), isGone: !state.ships[1] });
      }
    },
  });

/** Each of `times` is the frame that the first ship stands at, found in another way. */
function read(fleet) {
  const ship = fleet.ships[1];
  const { y, w } = ship.turn;
  const angles = [Math.atan2(y, w), Math.asin(ship.turn.toArray()[1])];
  return {
    types: [fleet, ship, ...Object.values(ship)].map((it) => it.constructor.name).join(),
    rest: [0 in fleet.ships, fleet.size, ship.trail.length, ship.cell[1]],
    times: [ship.x, ship.left() + 8, ship.trail[0], ship.cell[0], ...angles.map((it) => 200 * it)],
  };
}

function expectWhole({ types, rest, times }) {
  expect(types).toBe("Fleet,Ship,Vector3,Quaternion,Array,Float32Array");
  expect(rest).toEqual([false, 2, 2, 5]);
  for (const time of times) expect(time).toBeCloseTo(times[0], 2);
}

describe.each([
  ["the default mode", (game) => game],
  ["state mode", (game) => stateMode(game, { visibleTo: (state) => state })],
])("in %s", (_, inMode) => {
  test("view() and seenBy keep classes, getters, lists and holes, also for a ship that has gone", async () => {
    const game = inMode(fleetWith(SHIP));
    const { replay } = await play(
      (world) => {
        const [target, { room }] = [seated(world), seated(world, { link: { rttMs: 200 } })];
        const draw = (count) =>
          Array.from({ length: count }, () => {
            world.run(17);
            return room.view();
          });
        draw(30);
        const drawn = draw(30).map(read);
        drawn.forEach(expectWhole);
        expect(drawn.some(({ times }) => times[0] % 1)).toBe(true);
        room.setInput({ fire: true });
        // After a restart, the classes of earlier frames come from the stored history.
        world.crash(100);
        draw(150);
        target.room.leave();
        draw(60);
        const { saw } = room.confirmed.state;
        saw.forEach(expectWhole);
        expect(saw.some(({ isGone }) => isGone)).toBe(true);
      },
      { game },
    );
    expect((await verifyReplay(game, await replay())).mismatch).toBe(null);
  });

  test("two entities with one id are both drawn and rewound, and the page is told once", () =>
    play(
      (world) => {
        const { room, events } = seated(world);
        for (let draw = 0; draw < 20; draw++) {
          world.run(17);
          const [a, b] = room.view().shots;
          expect(b.x - a.x).toBeCloseTo(100);
        }
        expect(room.confirmed.state.seen).toBe(2);
        expect(events.error).toMatchObject([
          {
            code: "bad_game",
            message: expect.stringMatching(/shots.id gives two entities the id 7/),
          },
        ]);
      },
      {
        expected: [/two entities/],
        game: inMode(
          defineGame({
            ...{ name: "twins", version: 1, tickRate: 20, maxPlayers: 1 },
            input: { fire: input.press() },
            view: blend({ shots: { each: { x: "linear" }, id: ({ id }) => id } }),
            rewind: lagCompensation({ inputs: ["fire"] }),
            setup: () => ({ shots: [0, 100].map((x) => ({ id: 7, x })), seen: 0 }),
            step(state, ctx) {
              for (const shot of state.shots) shot.x++;
              for (const player of ctx.players) state.seen = ctx.seenBy(player).shots.length;
            },
          }),
        ),
      },
    ));
});

test("blending a getter whose setter writes elsewhere leaves the state alone", () =>
  play(
    (world) => {
      const { room } = seated(world);
      const drawn = Array.from({ length: 20 }, () => {
        world.run(17);
        const { x } = room.view().ships[1];
        const { frame, state } = room.predicted;
        expect(state.ships[1].x).toBe(frame);
        return x;
      });
      expect(drawn.some((x) => x % 1)).toBe(true);
    },
    { game: fleetWith({ x: "linear" }) },
  ));
