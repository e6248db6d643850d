import { MAX_FORMER_PLAYERS } from "../../room/limits.ts";
import { holderOf, type MakeChecker } from "./checker.ts";

/** `onEnd` hears of the one end that a match has, with each person who played and their user. */
export const results: MakeChecker = (world, report) => {
  const { server } = world;
  const people = new Set<number>();
  let endFrame: number | undefined;
  return {
    committed({ frame, simulation }) {
      if (endFrame !== undefined) report(`Frame ${frame} was made after the match had ended.`);
      if (simulation.result !== null) endFrame = frame;
      for (const { player } of simulation.roster) if (!player.bot) people.add(player.id);
    },
    finish() {
      if (endFrame !== undefined && !server.ends.length) report("onEnd was never called.");
      for (const { frame, players } of server.ends) {
        if (frame !== endFrame) report(`onEnd heard of an end on frame ${frame}, which had none.`);
        const ids = players.map(({ id }) => id).join();
        const wanted = [...people].sort((a, b) => a - b).join();
        if (ids !== wanted && people.size <= MAX_FORMER_PLAYERS) {
          report(`onEnd was given the players [${ids}], not [${wanted}].`);
        }
        for (const { id, userId } of players) {
          const holder = holderOf(world, id);
          if (holder && holder.userId !== userId)
            report(`onEnd took ${holder.name} for another user.`);
        }
      }
    },
  };
};
