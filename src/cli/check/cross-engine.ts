import { RollroomError } from "../../base/error.ts";
import { decodeSnapshot, encodeSnapshot } from "../../protocol/snapshot.ts";
import { Simulation } from "../../sim/simulation.ts";
import { comparedWith, listDifferences } from "../../testing/sync/compare.ts";
import { begin, idle } from "../../testing/sync/runs.ts";
import type { Match } from "../../testing/sync/trial.ts";
import { ownModule } from "../bundle.ts";
import { EngineFailure, EngineUnavailable } from "../engines/child.ts";
import type { Engine } from "../engines/find.ts";
import { runOnEngine } from "../engines/run.ts";
import { type Divergence, fromBase64, OTHER_LEVEL, pack } from "./follow.ts";
import type { Played } from "./local.ts";

export interface EngineVerdict {
  /**
   * `unavailable`: the engine did not start, or the game does not load there.
   * `broke`: the engine hung, crashed or gave a bad answer, for which the game may be to blame.
   */
  readonly verdict: "agrees" | "differs" | "unavailable" | "broke";
  readonly text: string;
}

function isParting(answer: unknown, matches: readonly Match[]): answer is Divergence {
  const { match, frame, snapshot, error } = Object(answer);
  const isPlace = Number.isInteger(match) && match in matches && Number.isInteger(frame);
  return isPlace && typeof (snapshot ?? error) === "string";
}

const broke = (why: string): EngineVerdict => ({
  verdict: "broke",
  text: `not compared: ${why}
Look for code that loops or crashes on this engine alone. If the engine is slow, raise --timeout; if it is broken, leave it out of --engines.`,
});

const CAUSES =
  "Look for ** or a Math function that was captured or called at load, also in packages, for a sort comparator that is not consistent, and for use of the locale or the time zone.";

function explain({ game, matches }: Played, { name }: Engine, divergence: Divergence): string {
  const { frame, snapshot, error } = divergence;
  const where = `frame ${frame}${divergence.match ? ` of match ${divergence.match + 1}` : ""}`;
  if (error === OTHER_LEVEL) return `On ${name}, ${error}.\n${CAUSES}`;
  if (snapshot === undefined)
    return `On ${where}, the game threw on ${name} and not here: ${error}`;
  const match = matches[divergence.match] as Match;
  const { simulation } = begin(idle(game, match), match);
  for (const { record } of match.frames.slice(0, frame)) simulation.step(record);
  // Both from bytes, so that only what the engines stored can differ.
  const read = (bytes: Uint8Array) => ({
    simulation: new Simulation(game, simulation.constants).restore(decodeSnapshot(game, bytes)),
    emitted: [],
  });
  const here = read(encodeSnapshot(game, simulation));
  const { differences } = comparedWith(here, here.simulation.hash())(read(fromBase64(snapshot)));
  return [
    `On ${where}, the same records give another state:`,
    listDifferences(differences, "here", `on ${name}`) || "  (only the hashes differ)",
    CAUSES,
  ].join("\n");
}

/** Plays the sync test's matches on `engine`, and compares every frame's hash. */
export async function compareOn(
  engine: Engine,
  played: Played,
  timeoutMs: number,
): Promise<EngineVerdict> {
  const { file, matches } = played;
  let divergence: unknown;
  try {
    const entry = ownModule("cli/check/follow");
    divergence = await runOnEngine(engine, {
      entry,
      modules: [file],
      input: matches.map(pack),
      timeoutMs,
    });
  } catch (thrown) {
    if (thrown instanceof EngineUnavailable || thrown instanceof RollroomError) {
      return { verdict: "unavailable", text: `not compared: ${thrown.message}` };
    }
    if (thrown instanceof EngineFailure) return broke(thrown.message);
    throw thrown;
  }
  if (divergence === null) return { verdict: "agrees", text: "every frame has the same hash" };
  if (!isParting(divergence, matches)) return broke("its answer is not a verdict");
  return { verdict: "differs", text: explain(played, engine, divergence) };
}
