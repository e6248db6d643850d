import { isAtRest } from "../client-queues.ts";
import type { MakeChecker } from "./checker.ts";

/** An effect that played is confirmed or cancelled, once, and soon. */
export const effects: MakeChecker = (world, report) => {
  const samplers: (() => void)[] = [];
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
      let resimulated = 0;
      samplers.push(() => {
        if (player.client !== client || !playing.size) return;
        const { resimulatedFrames, predictionFrames } = client.stats;
        const { frame } = client.confirmed;
        // Each rollback may move an effect that has a key, as far as the prediction goes. So may an
        // overdue input, which is predicted anew after every frame that does not have it.
        const overdue = !isAtRest(client);
        const movedTo = overdue || resimulatedFrames > resimulated ? frame + predictionFrames : 0;
        resimulated = resimulatedFrames;
        for (const handle of playing) {
          handle.frame = Math.max(handle.frame, movedTo);
          if (client.status === "closed" || handle.frame + world.server.game.tickRate < frame) {
            report(`${player.name} has an effect dangling.`);
          }
        }
      });
    },
    sample() {
      for (const sample of samplers) sample();
    },
  };
};
