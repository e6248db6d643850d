import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { aNumber, probeRules } from "./games.ts";

const USERS = ["ada", "bo", "cy"];

/** Does half of a hook's work, and then throws. */
function spoil(state, ctx) {
  state.noise = Math.random();
  ctx.emit("tapped", { spoilt: true });
  ctx.kick(1, { ban: true });
  ctx.end("spoilt");
  throw new Error("as ordered");
}

/**
 * What a fault run mixes in of users, bots, kicks, hooks that throw, a backend that goes down, and
 * a match that everyone walks out of. It draws on a generator of its own.
 */
export function peopleMix(seed) {
  const random = new Generator().restore(checkpointOf(`people ${seed}`));
  const chance = (share) => random.next() < share;
  const [users, kicks, throws, deserted] = [chance(0.6), chance(0.5), chance(0.5), chance(0.3)];
  const bots = chance(0.5) && {
    fillTo: random.int(0, 5),
    takeOver: chance(0.5),
    play: (_, __, ctx) =>
      ctx.frame % 4 ? undefined : { x: Math.random() - 0.5, tap: Math.random() < 0.1 },
  };
  let backendUp = true;
  const backend = () => {
    if (!backendUp) throw new Error("The backend is down.");
  };

  return {
    rules: {
      ...(bots && { bots }),
      commands: { ...probeRules.commands, kick: aNumber },
      onJoin(state, player, ctx) {
        probeRules.onJoin(state, player, ctx);
        if (player.data.spoils) spoil(state, ctx);
      },
      onLeave(state, player, ctx) {
        probeRules.onLeave(state, player, ctx);
        if (deserted && !player.bot && ctx.players.every(({ bot }) => bot)) ctx.end(player.id);
      },
      onCommand(state, player, { name, data }, ctx) {
        if (name === "kick") ctx.kick(Math.abs(data), { ban: data < 0 });
        else if (data < 0) spoil(state, ctx);
        else probeRules.onCommand(state, player, { data });
      },
      onEvent(state, event, ctx) {
        probeRules.onEvent(state, event, ctx);
        if (throws && event.data % 3 === 0) spoil(state, ctx);
      },
    },
    options: {
      authorize: ({ token }) => ({ userId: token }),
      onEffect: { tapped: backend },
      onEnd: backend,
    },
    player: () => ({
      token: users ? random.pick([...USERS, undefined]) : undefined,
      resume: chance(0.8),
      data: { spoils: throws && chance(0.1) },
    }),
    play(room, dice, said) {
      if (throws && dice.next() < 0.03) room.send("say", -1 - said);
      if (kicks && dice.next() < 0.01) room.send("kick", dice.pick([1, -1]) * dice.int(1, 8));
    },

    /** Plans what the server's own code does, and what kicked players do, within `durationMs`. */
    plan(world, durationMs) {
      const sometime = (run) => world.time.after(random.int(0, durationMs), run);
      for (let count = random.int(0, 2); count > 0; count--) {
        sometime(() => {
          backendUp = false;
          world.time.after(random.int(0, 4000), () => {
            backendUp = true;
          });
        });
      }
      for (let count = kicks ? random.int(0, 3) : 0; count > 0; count--) {
        const who = random.pick([{ playerId: random.int(1, 6) }, { userId: random.pick(USERS) }]);
        const request = { ...who, ban: chance(0.5) };
        sometime(() => {
          if (world.timeMs < world.server.downUntilMs) return;
          try {
            world.kick(request);
          } catch (error) {
            if (!["player_not_found", "room_not_found", "room_ended"].includes(error.code)) {
              throw error;
            }
          }
        });
      }
      for (let count = 4; count > 0; count--) {
        sometime(() => {
          const player = random.pick(world.players);
          if (player.client?.error) player.refresh();
        });
      }
    },

    /** Everyone closes the tab, and the match must then end by itself, through a crash. */
    desert(world) {
      if (!deserted) return;
      const setBackMs = Math.max(0, -world.server.clockOffsetMs);
      for (const player of world.players) player.closeTab();
      world.run(random.int(0, 20_000));
      world.crash(random.int(0, 5000));
      // An alarm keeps to the wall clock, so one that was set back makes it as much later.
      world.run(15 * 60_000 + setBackMs);
      const played = world.logs.some(({ event }) => event === "joined");
      if (played && !world.ends.length) world.problems.add("The deserted match never ended.");
    },
  };
}
