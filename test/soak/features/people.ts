// Who plays, and how they come and go. plan.ts says what an entry is.
import { MAX_TOKEN_LENGTH } from "../../../src/protocol/limits.ts";
import { MAX_REASON_LENGTH, MAX_USER_ID_LENGTH } from "../../../src/room/limits.ts";
import { Dice } from "../values.ts";

/** As many as there are players, so that some have two devices. */
function usersOf({ seed, playerCount }) {
  const dice = new Dice(`user ids/${seed}`);
  return Array.from({ length: playerCount }, () => dice.name(MAX_USER_ID_LENGTH));
}

/** Does half of a hook's work, and then throws. */
function spoil(state, ctx) {
  state.noise = Math.random();
  ctx.emit("tapped", { spoilt: true });
  ctx.kick(1, { ban: true });
  ctx.end("spoilt");
  throw new Error("as ordered");
}

export const people = {
  users: [
    0.35,
    (run) => {
      const { dice } = run;
      const tokenOf = (index) => `${index}`.padEnd(dice.size(MAX_TOKEN_LENGTH), "x");
      const users = new Map(usersOf(run).map((id, index) => [tokenOf(index), id]));
      return {
        options: { authorize: ({ token }) => ({ userId: users.get(token) }) },
        player: () => ({ token: dice.pick([...users.keys(), undefined]) }),
      };
    },
  ],
  newSeats: [0.25, ({ dice }) => ({ player: () => ({ resume: dice.chance(0.6) }) })],
  /** Pages disconnect, and are opened again: also after the end. */
  disconnects: [
    0.2,
    ({ dice, sometime }) => ({
      before(world) {
        for (let count = dice.int(1, 4); count > 0; count--) {
          sometime(world, () => {
            const player = dice.pick(world.players);
            if (!player.joined || player.client.closedBy) return;
            player.room.disconnect();
            world.time.after(dice.int(0, 2000), () => player.tabClosed || player.refresh());
          });
        }
      },
    }),
  ],
  bots: [
    0.25,
    ({ dice }) => ({
      rules: {
        bots: {
          fillTo: dice.int(0, 5),
          takeOver: dice.chance(0.5),
          play: (_, __, ctx) =>
            ctx.frame % 4 ? undefined : { x: Math.random() - 0.5, tap: Math.random() < 0.1 },
        },
      },
    }),
  ],
  kicks: [
    0.25,
    (run) => {
      const { dice, playerCount, sometime, request } = run;
      const reason = dice.name(MAX_REASON_LENGTH);
      const anyId = () => dice.int(1, playerCount + 3);
      return {
        commands: { kick: (_, { id, ban }, ctx) => ctx.kick(id, { ban, reason }) },
        play: (room) =>
          dice.chance(0.01) && room.send("kick", { id: anyId(), ban: dice.chance(0.5) }),
        before(world) {
          for (let count = dice.int(0, 3); count > 0; count--) {
            const who = dice.pick([{ playerId: anyId() }, { userId: dice.pick(usersOf(run)) }]);
            const kick = { ...who, reason, ban: dice.chance(0.5) };
            request(world, () => world.kick(kick), ["player_not_found"]);
          }
          for (let count = 4; count > 0; count--) {
            sometime(world, () => {
              const player = dice.pick(world.players);
              if (player.client?.error) player.refresh();
            });
          }
        },
      };
    },
  ],
  throws: [
    0.25,
    ({ dice, request }) => ({
      commands: { spoil: (state, _, ctx) => spoil(state, ctx) },
      events: { spoil: (state, _, ctx) => spoil(state, ctx) },
      onJoin: (state, player, ctx) => player.data.x && spoil(state, ctx),
      player: () => dice.chance(0.1) && { data: { x: 1 } },
      play: (room) => dice.chance(0.03) && room.send("spoil", dice.word()),
      before(world) {
        for (let data = dice.int(0, 3); data > 0; data--) {
          const event = { name: "spoil", data };
          request(world, () => world.sendEvent(event));
        }
      },
    }),
  ],
  /** Everyone closes the tab, and the match must then end by itself, through a crash. */
  desertion: [
    0.15,
    ({ dice, report }) => ({
      onLeave(_, player, ctx) {
        if (!player.bot && ctx.players.every(({ bot }) => bot)) ctx.end(player.id);
      },
      after(world) {
        const setBackMs = Math.max(0, -world.server.clockOffsetMs);
        for (const player of world.players) player.closeTab();
        world.run(dice.int(0, 20_000));
        world.crash(dice.int(0, 5000));
        // An alarm keeps to the wall clock, so one that was set back makes it as much later.
        world.run(15 * 60_000 + setBackMs);
        // A sleeping match holds its seats for the whole of `roomTtlMs`.
        if (!world.ends.length && world.server.lastCommit.simulation?.sleep)
          world.run(7 * 86_400_000);
        const played = world.logs.some(({ event }) => event === "joined");
        if (played && !world.ends.length) report("The deserted match never ended.");
      },
    }),
  ],
};
