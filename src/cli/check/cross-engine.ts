import { RollroomError } from "../../base/error.ts";
import { decodeSnapshot, encodeSnapshot } from "../../protocol/snapshot.ts";
import { Simulation } from "../../sim/simulation.ts";
import { comparedWith, listDifferences } from "../../testing/sync/compare.ts";
import { begin, idle } from "../../testing/sync/runs.ts";
import type { Match } from "../../testing/sync/trial.ts";
import { ownModule } from "../bundle.ts";
import { EngineFailure } from "../engines/child.ts";
import type { Engine } from "../engines/find.ts";
import { runOnEngine } from "../engines/run.ts";
import { fromBase64, type Parting, pack } from "./follow.ts";
import type { Played } from "./local.ts";

export interface EngineVerdict {
  /** `skip`: the engine did not start, or the game does not load there. */
  readonly verdict: "ok" | "FAIL" | "skip";
  readonly text: string;
}

function explain({ game, matches }: Played, { name }: Engine, parting: Parting): string {
  const { frame, snapshot, error } = parting;
  const where = `frame ${frame}${parting.match ? ` of match ${parting.match + 1}` : ""}`;
  if (snapshot === undefined)
    return `On ${where}, the game threw on ${name} and not here: ${error}`;
  const match = matches[parting.match] as Match;
  const { simulation } = begin(idle(game, match), match);
  for (const { record } of match.frames.slice(0, frame)) simulation.step(record);
  // Both from bytes, so that only what the engines stored can differ.
  const read = (bytes: Uint8Array) => ({
    simulation: new Simulation(game, simulation.payload).restore(decodeSnapshot(game, bytes)),
    emitted: [],
  });
  const here = read(encodeSnapshot(game, simulation));
  const { differences } = comparedWith(here, here.simulation.hash())(read(fromBase64(snapshot)));
  return [
    `On ${where}, the same records give another state:`,
    listDifferences(differences, "here", `on ${name}`) || "  (only the hashes differ)",
    "Look for ** or a Math function that was captured or called at load, also in packages, for a sort comparator that is not consistent, and for use of the locale or the time zone.",
  ].join("\n");
}

/** Plays the sync test's matches on `engine`, and compares every frame's hash. */
export async function compareOn(
  engine: Engine,
  played: Played,
  timeoutMs: number,
): Promise<EngineVerdict> {
  const { file, matches } = played;
  let parting: unknown;
  try {
    const entry = ownModule("cli/check/follow");
    parting = await runOnEngine(engine, {
      entry,
      modules: [file],
      input: matches.map(pack),
      timeoutMs,
    });
  } catch (thrown) {
    if (!(thrown instanceof EngineFailure || thrown instanceof RollroomError)) throw thrown;
    return { verdict: "skip", text: `not compared: ${thrown.message}` };
  }
  if (parting) return { verdict: "FAIL", text: explain(played, engine, parting as Parting) };
  return { verdict: "ok", text: "every frame has the same hash" };
}
