// A sync test's failures, in words.
import { messageOf } from "../../base/error.ts";
import type { Game } from "../../sim/game-types.ts";
import { emptyRecord } from "../../sim/record.ts";
import { type Comparison, listDifferences } from "./compare.ts";
import type { Kind, Spelling } from "./data.ts";
import type { RunDescription, Start } from "./runs.ts";
import type { SyncTestFailure } from "./types.ts";

export interface Where {
  readonly frame: number;
  readonly text: string;
}

const UNHASHED =
  "The hashes agree, so the store leaves this out. Add it to serialize. If it is scratch space or a pointer, make it #private or leave it out of the store's inspect.";

export function differed(
  { frame, text }: Where,
  run: RunDescription,
  { differences, unhashed }: Comparison,
): SyncTestFailure {
  const message = [
    `${text}, a run that ${run.name} differs from one that never stopped:`,
    listDifferences(differences, "without stopping", "in that run"),
    unhashed ? UNHASHED : `Look for ${run.causes}.`,
  ].join("\n");
  return { frame, differences, message };
}

export const faulted = ({ frame, text }: Where, fault: string): SyncTestFailure => ({
  frame,
  differences: [],
  message: `${text}, ${fault}`,
});

/** The made-up data that reached the game on a frame, and how to choose other data. */
export function givenIn(
  game: Game,
  spelling: Spelling,
  { payload }: Start,
  record = emptyRecord(),
): string[] {
  const sent = (kind: Kind, sender: string): string[] =>
    record[`${kind}s`].slice(0, 3).map(({ index, json }) => {
      const name = Object.keys(game[`${kind}s`])[index] as string;
      return `${sender} sent "${name}" with ${json || "no data"}; ${spelling.named(kind, name)} sets that.`;
    });
  return [
    `The payload was ${payload.slice(0, 200) || "undefined"}; ${spelling.payload} sets it.`,
    ...record.joins
      .slice(0, 1)
      .map(({ json }) => `A player joined with ${json}; ${spelling.playerData} sets that.`),
    ...sent("event", "The server"),
    ...sent("command", "A player"),
  ];
}

/** `run` is the one that threw, if the run that never stopped did not. */
export function threw(
  { frame, text }: Where,
  run: RunDescription | undefined,
  thrown: unknown,
  given: string[],
): SyncTestFailure {
  const cause = Object(thrown).cause ?? thrown;
  const { code } = Object(thrown);
  const lines = [`${text}, the game ${code === "timeout" ? "hung" : "threw"}: ${messageOf(cause)}`];
  if (run) lines.push(`Only a run that ${run.name} did. Look for ${run.causes}.`);
  // A state that cannot be stored is no matter of what the game was given.
  else if (code !== "bad_state") lines.push(...given);
  return { frame, differences: [], message: lines.join("\n"), cause };
}
