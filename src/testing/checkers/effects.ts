import type { MakeChecker } from "./checker.ts";

/** An effect that played is confirmed or cancelled, once, and soon. */
export const effects: MakeChecker = (world, report) => {
  const checks: (() => void)[] = [];
  return {
    started(player, client) {
      const playing = new Set<{ frame: number }>();
      for (const name of Object.keys(world.server.game.effects)) {
        const settle = (handle: { frame: number }): void => {
          if (!playing.delete(handle)) report(`${player.name} settled "${name}" twice.`);
        };
        const play = (_: unknown, { frame }: { frame: number }): { frame: number } => {
          const handle = { frame };
          playing.add(handle);
          return handle;
        };
        client.onEffect(name, { play, confirm: settle, cancel: settle } as never);
      }
      checks.push(() => {
        if (player.client !== client || !player.joined) return;
        const closed = client.status === "closed";
        const overdueFrame = closed
          ? Infinity
          : client.confirmed.frame - world.server.game.tickRate - 1;
        if ([...playing].some(({ frame }) => frame < overdueFrame))
          report(`${player.name} has an effect dangling.`);
      });
    },
    finish() {
      for (const check of checks) check();
    },
  };
};
