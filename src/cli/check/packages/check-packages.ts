import type { Game } from "../../../sim/game-types.ts";
import type { Build } from "../builds/bundlers.ts";
import { say } from "../report.ts";
import { earlyImports } from "./import-order.ts";
import type { MathUse } from "./math-use.ts";

/** A line for each package. */
function describe(uses: readonly MathUse[], verb: string): string[] {
  return [...new Set(uses.map((use) => use.package))].map((name) => {
    const own = uses.filter((use) => use.package === name);
    const functions = [...new Set(own.map((use) => `Math.${use.name}`))].join(", ");
    return `${name} ${verb} ${functions} as it loads (${own[0]?.place}).`;
  });
}

/** Reports on the packages that use `Math` as they load. It says nothing if there are none. */
export async function packagesPass(
  file: string,
  game: Game,
  all: readonly MathUse[],
  builds: readonly Build[],
): Promise<boolean> {
  const uses = all.filter(({ name }) => game.mode.crossEngine || name === "random");
  const kept = uses.filter((use) => use.how === "kept");
  const called = uses.filter((use) => use.how === "called");
  if (kept.length) {
    const isTransformed = builds.length > 0 && builds.every((it) => it.hasTransform);
    const early = (await earlyImports(file, kept)).filter((it) => it.isServer || !isTransformed);
    const lines = describe(kept, "keeps");
    if (early.length) {
      const faults = early.map((it) => `${it.entry} loads ${it.package} before Rollroom.`);
      const fixes = new Set(early.map((it) => `Fix: ${it.fix}`));
      say("FAIL", "packages", ...faults, ...lines, ...fixes);
      return false;
    }
    const rule = "It gets the game's, wherever Rollroom is imported first or its plugin builds.";
    say("ok", "packages", ...lines, rule);
  }
  if (called.length) {
    const advice = `Engines round that differently. If the game uses the result, compute it with Rollroom's math or in game.level, or use state mode.`;
    say("warn", "packages", ...describe(called, "calls"), advice);
  }
  return true;
}
