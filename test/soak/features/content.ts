// All that carries a game's own values. Each must arrive as it was. plan.ts says what an entry is.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { ground } from "../../../bench/physics/hills.ts";
import { rapier } from "../../../src/rapier/index.ts";
import { MAX_EVENT_BYTES, MAX_HINT_BYTES, MAX_REASON_LENGTH } from "../../../src/room/limits.ts";
import { effect, plain } from "../../../src/sim/index.ts";
import {
  MAX_COMMAND_BYTES,
  MAX_LISTING_BYTES,
  MAX_PAYLOAD_BYTES,
  MAX_PLAYER_DATA_BYTES,
  MAX_RESULT_BYTES,
  MAX_STATE_BYTES,
} from "../../../src/sim/limits.ts";

/** What `{ t: text }` takes beside its text. */
const WRAPPER_BYTES = 6;
/** And a request's move. */
const MOVE_BYTES = 30;
const UNANSWERED = ["aborted", "closed", "room_ended", "rate_limited"];
/** What is left of the state's limit for the other features. */
const OTHER_STATE_BYTES = 200_000;
/** A few of these stay under the limit on effects that wait for the backend. */
const MAX_EFFECT_BYTES = (1 << 20) + 64;

const several = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const content = {
  commands: [
    0.6,
    ({ dice, playerCount }) => ({
      commands: { chat: (state, line) => Object.assign(state, { line }) },
      play(room) {
        if (!dice.chance(0.5 / playerCount)) return;
        for (let count = dice.pick([1, 1, 1, 1, 3]); count > 0; count--) {
          room.send("chat", dice.text(MAX_COMMAND_BYTES));
        }
      },
    }),
  ],
  /** Each has a number. The game refuses some, half way through, and pages give up on others. */
  requests: [
    0.5,
    ({ dice, playerCount, same }) => {
      const reason = dice.name(MAX_REASON_LENGTH);
      const isRefused = (number) => number % 4 === 0;
      const later = [];
      let made = 0;
      return {
        commands: {
          move(state, { number, text }, ctx) {
            state.move = text;
            state.noise += Math.random();
            if (isRefused(number)) ctx.refuse(reason);
          },
        },
        play(room) {
          if (!dice.chance(0.4 / playerCount)) return;
          for (let count = dice.pick([1, 1, 1, 3, 12]); count > 0; count--) {
            const move = { number: ++made, text: dice.text(MAX_COMMAND_BYTES - MOVE_BYTES) };
            const aborting = new AbortController();
            room.request("move", move, { signal: aborting.signal }).then(
              () => same("A request that resolved is refused", isRefused(move.number), false),
              ({ code, message }) => {
                if (code === "refused") same("A refusal's reason", message, reason);
                else same(`The request's ${code} is expected`, UNANSWERED.includes(code), true);
              },
            );
            if (dice.chance(0.05)) aborting.abort();
            else if (dice.chance(0.1)) later.push(aborting);
          }
          if (dice.chance(0.3)) later.shift()?.abort();
        },
      };
    },
  ],
  events: [
    0.6,
    ({ dice, tickRate, request, same }) => ({
      events: { news: (state, news) => Object.assign(state, { news }) },
      before(world) {
        // Few keys, so that many are retries; frames from the past to the future.
        const events = several(6, (index) => ({
          name: "news",
          key: `${index}${dice.name(127)}`,
          data: dice.text(MAX_EVENT_BYTES),
        }));
        const accepted = new Set();
        for (let count = dice.int(1, 12); count > 0; count--) {
          const event = dice.pick(events);
          const offset = dice.pick([undefined, dice.int(-tickRate, 2 * tickRate)]);
          request(world, () => {
            const frame = offset && Math.max(0, world.status().head + offset);
            const { duplicate } = world.sendEvent({ ...event, frame });
            same("An event's `duplicate`", duplicate, accepted.has(event));
            accepted.add(event);
          });
        }
      },
    }),
  ],
  joinData: [
    0.5,
    ({ dice, playerCount, same }) => {
      // The state holds everyone's, so most of a crowd has short ones.
      const limit = (index) => (index < 4 ? MAX_PLAYER_DATA_BYTES - WRAPPER_BYTES : 70);
      const texts = several(playerCount, (index) => dice.text(limit(index)));
      return {
        player: (index) => dice.chance(0.9) && { data: { t: texts[index] } },
        onJoin(_, { data: { t } }) {
          if (t !== undefined) same("A player's data", texts.includes(t), true);
        },
      };
    },
  ],
  payload: [
    0.4,
    ({ dice, same }) => {
      const payload = dice.text(MAX_PAYLOAD_BYTES);
      return {
        options: { payload },
        setup: (state) => Object.assign(state, { payload: undefined }),
        onJoin: (_, __, ctx) => same("The payload", ctx.payload, payload),
      };
    },
  ],
  /** The state starts large, and now and then grows or shrinks at once. */
  state: [
    0.4,
    ({ dice, has, tickRate, playerCount }) => {
      const values = several(dice.int(1, 3), () => {
        const limit = Math.floor((MAX_STATE_BYTES - OTHER_STATE_BYTES) / playerCount ** 2);
        if (dice.chance(0.5)) return dice.textOf(dice.size(limit));
        // State mode compares an array item by item, for each viewer of each frame.
        return dice.bytesOf(dice.size(has.stateMode ? Math.min(limit, 1100) : limit));
      });
      const everyFrames = dice.int(2 * tickRate, 8 * tickRate);
      return {
        setup: (state) => Object.assign(state, { world: values[0].slice() }),
        step(state, { frame }) {
          if (frame % everyFrames === 0) {
            state.world = values[(frame / everyFrames) % values.length].slice();
          }
        },
      };
    },
  ],
  /** A ball rolls in a hollow that only the level holds. */
  scenery: [
    0.06,
    ({ dice, report }) => {
      const physics = rapier(RAPIER, { gravity: { x: 0, y: -10 } });
      const [cells, x] = [dice.int(10, 2000), dice.int(-8, 8)];
      return {
        rules: {
          load: physics.load,
          store: plain({ parts: { physics } }),
          level: () => physics.scenery([ground(RAPIER, cells, 40)]),
        },
        setup(state, ctx) {
          state.physics = physics.create(ctx, { scenery: ctx.level });
          const { world } = state.physics;
          const ball = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, 2));
          world.createCollider(RAPIER.ColliderDesc.ball(0.5), ball);
        },
        step(state, ctx) {
          state.physics.step(ctx);
          if (state.physics.poses.get(0).y < -2) report("The ball fell through the scenery.");
        },
      };
    },
  ],
  /** Objects that point at each other, in a list with holes. A page that lacks either throws. */
  graph: [
    0.2,
    ({ dice }) => {
      const length = dice.pick([2, 5, 150]);
      return {
        setup(state) {
          state.ring = [];
          const cells = several(length, (index) => (state.ring[2 * index + 1] = { visits: 0 }));
          for (const [i, cell] of cells.entries()) cell.next = cells[(i + 1) % length];
          state.cursor = cells[0];
        },
        step(state) {
          state.cursor = state.cursor.next;
          state.ring[state.ring.indexOf(state.cursor)].visits++;
          state.noise += state.ring.reduce((sum, { visits }) => sum + visits, 0) % 2;
        },
      };
    },
  ],
  /** Effects reach the pages and a backend, which goes down now and then. */
  effects: [
    0.4,
    ({ dice, tickRate, sometime, same }) => {
      const texts = several(3, () => dice.text(MAX_EFFECT_BYTES));
      const everyFrames = dice.int(tickRate, 3 * tickRate);
      const check = ({ index, text }) => same("An effect's data", text, texts[index]);
      let outages = 0;
      const backend = () => {
        if (outages) throw new Error("The backend is down.");
      };
      const announced = ({ data }) => {
        check(data);
        backend();
      };
      return {
        effects: { announced: effect() },
        step(_, ctx) {
          const index = (ctx.frame / everyFrames) % texts.length;
          if (ctx.frame % everyFrames === 0) ctx.emit("announced", { index, text: texts[index] });
        },
        opened: (room) => room.onEffect("announced", { play: check }),
        options: { onEffect: { announced, tapped: backend }, onEnd: backend },
        before(world) {
          for (let count = dice.int(0, 2); count > 0; count--) {
            sometime(world, () => {
              outages++;
              world.time.after(dice.int(0, 4000), () => outages--);
            });
          }
        },
      };
    },
  ],
  result: [
    0.25,
    ({ dice, tickRate, durationMs, same }) => {
      const result = dice.text(MAX_RESULT_BYTES);
      const lastFrame = Math.ceil((dice.int(durationMs / 4, durationMs) * tickRate) / 1000);
      return {
        step: (_, ctx) => ctx.frame === lastFrame && ctx.end(result),
        check({ ends, status }) {
          // A deserted match ends with a number.
          for (const end of [...ends, status].filter((it) => typeof it.result === "string")) {
            same("The result", end.result, result);
          }
        },
      };
    },
  ],
  listing: [
    0.25,
    ({ dice, same }) => {
      const listing = { t: dice.text(MAX_LISTING_BYTES - WRAPPER_BYTES) };
      return {
        step: (_, ctx) => ctx.frame === 1 && ctx.setListing(listing),
        check: ({ status }) => status.frame > 0 && same("The listing", status.listing, listing),
      };
    },
  ],
  hints: [
    0.25,
    ({ dice, tickRate, request, same }) => {
      const texts = several(4, () => dice.text(MAX_HINT_BYTES));
      const send = (world, index) => {
        const { id, frame } = world.status();
        world.sendHint({
          channel: `${index}`,
          matchId: id,
          frameObserved: frame,
          producer: "soak",
          determinism: "ignored_by_rollback",
          expiresAtFrame: frame + 3 * tickRate,
          payloadHash: `sha256:${index}`,
          payload: texts[index],
        });
      };
      return {
        opened: (room) => room.on("hint", (it) => same("A hint", it.payload, texts[it.channel])),
        before: (world) => several(4, (index) => request(world, () => send(world, index))),
      };
    },
  ],
};
