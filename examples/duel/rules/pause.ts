import { rivalOf } from "./match.ts";
import type { Context, State } from "./types.ts";

const RESUME_FRAMES = 120;

/**
 * Holds the match while a player is cut off or in another tab, and counts down once both are back.
 * Anyone can bring that about, so each has only so much of it, and then forfeits.
 */
export function isPaused(state: State, ctx: Context): boolean {
  const away = ctx.players.filter(({ connected, hidden }) => !connected || hidden);
  state.awaitedId = away[0]?.id ?? null;
  // A friend who was invited may take a while, and the host is in another tab to invite them.
  if (state.phase === "waiting") return away.length > 0;

  for (const fighter of state.fighters) {
    if (!away.some(({ id }) => id === fighter.id)) continue;
    // The countdown is paid for too, or a flicker of the tab would stop the fight for next to nothing.
    fighter.pauseFrames -= 1 + (state.phase === "fight" ? RESUME_FRAMES - state.resumeFrames : 0);
    const rival = rivalOf(state, fighter.id);
    if (rival && fighter.pauseFrames <= 0) ctx.end({ winnerId: rival.id });
  }
  if (away.length && state.phase === "fight") state.resumeFrames = RESUME_FRAMES;
  if (away.length) return true;
  if (!state.resumeFrames) return false;
  state.resumeFrames--;
  return true;
}
