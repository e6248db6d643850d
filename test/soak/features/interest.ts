// What is near, and predictions that skip the rest. plan.ts says what an entry is.
import { blend, interest as declareInterest, effect } from "../../../src/sim/index.ts";

const SIDE = 1000;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** In state mode: a page has what is near, and of the margin what it had. It looks at every entity. */
function sightChecker(server, around, { report, same }) {
  const worlds = new Map();
  const entitiesOf = ({ wolves, bushes }) =>
    new Map([...wolves, ...bushes.map((bush) => [`${bush.x} ${bush.y}`, bush])]);
  return {
    committed({ epoch, frame, simulation: { state } }) {
      const { scouts, wolves, bushes } = state;
      worlds.set(`${epoch} ${frame}`, {
        ...structuredClone({ scouts, wolves, bushes }),
        runner: server.runner,
      });
    },
    started({ name }, client) {
      let had;
      let runner;
      client.on("status", () => {
        had = undefined;
      });
      client.on("confirmed", ({ epoch, frame, state }) => {
        const world = worlds.get(`${epoch} ${frame}`);
        // A room that has left memory does not know what a page had.
        if (world?.runner !== runner) had = undefined;
        runner = world?.runner;
        const [before, has] = [had, entitiesOf(state)];
        const [member] = client.mode.simulation.roster;
        // Spectators may start over from a keyframe, and skip what came between.
        had = member && client.status === "connected" ? has : undefined;
        if (!world) return;
        const [area, all] = [around(world, member?.player), entitiesOf(world)];
        for (const [key, it] of has) same(`${name}'s entity ${key}`, it, all.get(key));
        for (const [key, it] of all) {
          const share = area ? distance(area, it) / area.radius : Infinity;
          const isDue = share <= 1 || (share <= 1.1 && (before ?? has).has(key));
          if (has.has(key) === isDue) continue;
          report(`${name} ${isDue ? "lacks" : "has"} an entity at ${share} of its radius.`);
        }
      });
    },
  };
}

export const interest = {
  /** Each player has a scout, which sees some of the wolves and bushes. A tap may take it anywhere. */
  interest: [
    0.3,
    ({ dice, has, report, same }) => {
      const radius = dice.pick([40, 150, 400]);
      const [wolfCount, bushCount] = [dice.int(0, 12), dice.int(0, 30)];
      const anywhere = ({ random }) => ({ x: SIDE * random.next(), y: SIDE * random.next() });
      const around = (state, player) => {
        const scout = player ? state.scouts.get(player.id) : { x: SIDE / 2, y: SIDE / 2 };
        return scout && { ...scout, radius };
      };
      const place = { x: "linear", y: "linear" };
      const owner = dice.chance(0.5) ? (wolf) => wolf.id % 3 : undefined;
      return {
        rules: {
          interest: declareInterest({ around, of: { wolves: (it) => it, bushes: (it) => it } }),
          view: blend({
            players: { each: { x: "linear", aim: "angle" }, owner: (_, id) => id },
            wolves: { each: place, owner },
          }),
        },
        effects: { howled: effect(), bit: effect({ key: ({ id }) => id }) },
        setup(state, ctx) {
          const wolves = Array.from({ length: wolfCount }, (_, id) => ({
            ...anywhere(ctx),
            id,
            frames: 0,
          }));
          state.scouts = new Map();
          state.wolves = new Map(wolves.entries());
          state.bushes = Array.from({ length: bushCount }, () => anywhere(ctx));
          state.prowledFrames = 0;
        },
        onJoin: (state, { id }, ctx) => state.scouts.set(id, anywhere(ctx)),
        onLeave: (state, { id }) => state.scouts.delete(id),
        step(state, ctx) {
          for (const { id, input } of ctx.players) {
            const scout = state.scouts.get(id);
            if (input.tap && input.hold) Object.assign(scout, anywhere(ctx));
            scout.x += 3 * input.x;
          }
          state.prowledFrames++;
          for (const wolf of state.wolves.values()) {
            if (ctx.isCulled(wolf)) continue;
            wolf.frames++;
            wolf.x = (wolf.x + ctx.random.int(0, 8)) % SIDE;
            if (ctx.random.next() < 0.01) ctx.emit(wolf.id % 2 ? "howled" : "bit", { ...wolf });
          }
        },
        before(world) {
          if (has.stateMode)
            world.checkers.push(sightChecker(world.server, around, { report, same }));
        },
        play(room) {
          const { wolves, prowledFrames } = room.confirmed.state;
          for (const { id, frames } of wolves.values()) {
            same(`The frames of confirmed wolf ${id}`, frames, prowledFrames);
          }
          if (has.stateMode) return;
          const view = room.view();
          const { state } = room.predicted;
          const area = around(state, room.playerId === null ? null : { id: room.playerId });
          for (const it of [...view.wolves.values(), ...view.bushes]) {
            if (!(area && distance(area, it) <= 1.101 * radius)) report("A view has what is far.");
          }
          const isNear = (it) => !!area && distance(area, it) < 0.999 * radius;
          same("The bushes in view", view.bushes.filter(isNear), state.bushes.filter(isNear));
        },
      };
    },
  ],
};
