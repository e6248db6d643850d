import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import game, { type Shot } from "../game.ts";
import { RESPAWN_FRAMES, type Runner } from "../rules/runners.ts";

/** It plays these frames before the shot, and then holds the shot until the respawn is near. */
const RUN_UP_FRAMES = 75;
const LASTS_FRAMES = RESPAWN_FRAMES - 45;

export interface KillCamPicture {
  readonly runners: Runner[];
  readonly shot: Shot;
  readonly hasFired: boolean;
}

/** Shows the player's death again, from confirmed frames, as the killer's page drew it. */
export function killCam(room: ClientRoom<TypesOf<typeof game>>): () => KillCamPicture | undefined {
  const history = new Map<number, Runner[]>();
  let death: { shot: Shot; frame: number; atMs: number } | undefined;

  room.on("confirmed", ({ frame, state }) => {
    history.set(frame, structuredClone([...state.runners.values()]));
    for (const old of history.keys()) if (old < frame - 2 * RESPAWN_FRAMES) history.delete(old);
  });
  room.onEffect("shot", {
    confirm(_, shot, { frame }) {
      if (shot.kills && shot.hit === room.playerId)
        death = { shot, frame, atMs: performance.now() };
    },
  });

  return () => {
    if (!death || room.predicted.state.runners.get(room.playerId ?? NaN)?.health) return undefined;
    const { shot, frame, atMs } = death;
    const played = Math.floor(((performance.now() - atMs) * game.tickRate) / 1000);
    const shown = Math.min(frame - 1, frame - RUN_UP_FRAMES + played);
    const hasFired = played >= RUN_UP_FRAMES;
    if (played > LASTS_FRAMES) return undefined;
    const runners = (history.get(shown) ?? []).map((runner) => {
      if (hasFired && runner.id === shot.from.id) return shot.from;
      const target = shot.targets.find(({ seen }) => seen.id === runner.id);
      if (!target) return runner;
      // The killer saw each target in the past, by a delay of that target's own.
      const past = history.get(Math.round(shown + target.seen.frame - frame + 1));
      return hasFired ? target.seen : (past?.find(({ id }) => id === runner.id) ?? runner);
    });
    return { runners, shot, hasFired };
  };
}
