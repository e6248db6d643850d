// Large rooms. plan.ts says what an entry is.
import { addLightPlayers, removeLightPlayers } from "../../support/light-players.ts";

export const largeRoom = {
  /** Up to 256 seats in all. Those who fill them simulate nothing, and leave after the faults. */
  largeRoom: [
    0.05,
    ({ dice, playerCount, durationMs, tickRate, saidGoodbye }) => {
      const most = 256 - (2 * playerCount + 8);
      const extraSeats = dice.pick([17, 17, 40, 40, dice.int(40, most), most]);
      let isOver = false;
      let others;
      return {
        extraSeats,
        before(world) {
          others = addLightPlayers(world, extraSeats, dice.pick([0, durationMs / 2]));
          const act = () => {
            if (isOver) return;
            world.time.after(1000 / tickRate, act);
            for (let i = 0; i < 3 && others.length; i++) {
              dice.pick(others).input([dice.int(-128, 128)], dice.pick([0, 1, 4]));
            }
          };
          act();
        },
        after(world) {
          isOver = true;
          removeLightPlayers(world, others);
          for (const { leftAs } of others) saidGoodbye.add(leftAs);
        },
      };
    },
  ],
};
