// A match of so many rounds. A room whose payload names none plays on for ever.
import type { Match } from "./parsers.ts";
import type { Ctx, Listing, Progress, Result, State } from "./types.ts";

const LISTING_EVERY_FRAMES = 60;

export const startMatch = ({ rounds, roundSeconds = 60 }: Match): { match?: Progress } =>
  rounds ? { match: { rounds, roundFrames: 60 * roundSeconds, played: 0 } } : {};

/** Whoever has won the most rounds, and among those the most points in this one. */
function winnerOf(state: State): Result["winner"] {
  const [first, second] = [...state.ships.values()].sort(
    (a, b) => b.wins - a.wins || b.score - a.score,
  );
  const isTied = first?.wins === second?.wins && first?.score === second?.score;
  return first && !isTied ? { ship: first.id, name: first.name } : null;
}

/** Call it when a round is over. */
export function countRound(state: State, ctx: Ctx): void {
  const { match } = state;
  if (match && ++match.played === match.rounds) ctx.end({ winner: winnerOf(state) });
}

/** Describes the match for the list, and takes no newcomer who would see only its last round. */
export function advertise(state: State, ctx: Ctx): void {
  if (!state.match || ctx.frame % LISTING_EVERY_FRAMES !== 1) return;
  const { rounds, played } = state.match;
  ctx.setListing({
    open: !played || played < rounds - 1,
    round: played + 1,
    rounds,
    pilots: ctx.players.flatMap(({ id }) => state.ships.get(id)?.name ?? []),
  } satisfies Listing);
}
