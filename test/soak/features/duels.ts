// A shared clock, and what tells a game to pause. plan.ts says what an entry is.

export const duels = {
  sharedClock: [
    0.35,
    ({ dice, has }) => {
      if (has.stateMode) return {};
      const sharedClock = {
        inputDelayFrames: dice.pick([0, 1, 3, "auto", "auto"]),
        maxLeadMs: dice.pick([undefined, 0, 40, 1000]),
      };
      return {
        rules: { sharedClock },
        player: () => ({ inputDelayFrames: undefined }),
      };
    },
  ],
  shortSilence: [0.25, ({ dice }) => ({ rules: { maxSilenceMs: dice.pick([300, 700, 4000]) } })],
  /** Tabs are hidden often, and the state depends on every frame of that. */
  hiddenTabs: [
    0.4,
    ({ dice, sometime, report }) => {
      let hiddenIds = [];
      return {
        step(state, ctx) {
          for (const { id, hidden } of ctx.players) if (hidden) state.noise += id;
        },
        before(world) {
          for (const player of world.players) {
            for (let left = dice.int(0, 3); left--; ) {
              sometime(world, () => player.hide(dice.pick([5, 300, 2000])));
            }
          }
          world.checkers.push({
            committed({ simulation: { roster, result } }) {
              const stuck = roster.filter(({ player }) => player.hidden && player.connected);
              hiddenIds = result === null ? stuck.map(({ player }) => player.id) : [];
            },
            finish() {
              // Every tab is shown by then, and has had the time to say so.
              world.run(hiddenIds.length ? 15_000 : 0);
              for (const { client, tabClosed } of world.players) {
                const isThere = !tabClosed && client?.status === "connected";
                if (isThere && hiddenIds.includes(client.playerId)) {
                  report(`Player ${client.playerId} is still hidden in the game.`);
                }
              }
            },
          });
        },
      };
    },
  ],
};
