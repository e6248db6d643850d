import type { ClientRoom } from "rollroom/client";
import { COUNTDOWN_FRAMES, leaderOf, WINS_NEEDED } from "../rules/match.ts";
import type { State } from "../rules/types.ts";
import { byId, write } from "./dom.ts";

type Viewer = Pick<ClientRoom, "playerId" | "status">;

const seconds = (frames: number): string => `${Math.max(0, Math.ceil(frames / 60))}`;

/** A call in large letters, and a line below it. Both come from the state, so two screens agree. */
function announcement(state: State, { status }: Viewer): [call: string, line: string] {
  const { phase, phaseFrames, fighters, round, resumeFrames } = state;
  const awaited = fighters.find(({ id }) => id === state.awaitedId);
  if (status === "closed") return ["", ""];
  if (status === "reconnecting") return ["Paused", "Reconnecting…"];
  if (phase === "waiting") {
    const isInvitation = location.search.startsWith("?invite") && fighters.length < 2;
    return ["", isInvitation ? "Send this page's address to a friend." : "Waiting for your rival…"];
  }
  if (awaited)
    return ["Paused", `${awaited.name} has ${seconds(awaited.pauseFrames)} s to come back`];
  if (resumeFrames) return [seconds(resumeFrames), "Get ready"];
  if (phase === "countdown") return [seconds(COUNTDOWN_FRAMES - phaseFrames), `Round ${round}`];
  if (phase === "fight") return [phaseFrames < 40 ? "Go!" : "", ""];
  const winner = leaderOf(state);
  // A predicted knockout may be rolled back. By now the room has had its say.
  if (phaseFrames < 10) return ["", ""];
  return [state.framesLeft ? "K.O." : "Time", winner ? `${winner.name} takes the round` : "A draw"];
}

export function showHud(state: State, viewer: Viewer): void {
  for (const slot of [0, 1]) {
    const fighter = state.fighters.find((it) => it.slot === slot);
    const { id, name = "…", rating, health = 0, wins = 0 } = fighter ?? {};
    write(`name-${slot}`, name);
    write(`about-${slot}`, [id === viewer.playerId && "you", rating].filter(Boolean).join(" · "));
    write(`wins-${slot}`, "●".repeat(wins).padEnd(WINS_NEEDED, "○"));
    byId(`health-${slot}`).style.setProperty("--health", `${health}%`);
  }
  write("timer", state.phase === "waiting" ? "VS" : seconds(state.framesLeft));
  const [call, line] = announcement(state, viewer);
  write("call", call);
  write("line", line);
}
