import type { Game } from "../../../sim/game-types.ts";
import { say } from "../report.ts";
import { earlyImports, LIBRARIES } from "./import-order.ts";
import type { MathUse } from "./math-use.ts";

const IMPORT = `import "${LIBRARIES}";`;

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
): Promise<boolean> {
  const uses = all.filter(({ name }) => game.mode.crossEngine || name === "random");
  const [kept, forwarded, called] = ["kept", "forwarded", "called"].map((how) =>
    uses.filter((use) => use.how === how),
  ) as [MathUse[], MathUse[], MathUse[]];
  if (kept.length) {
    const fix = `Fix: make this the first import of ${file}: ${IMPORT}
That changes what the package computes, so raise the game's version if it is released.`;
    say("FAIL", "packages", ...describe(kept, "keeps the engine's"), fix);
    return false;
  }
  if (forwarded.length) {
    const early = await earlyImports(file, [...new Set(forwarded.map((use) => use.package))]);
    const lines = describe(forwarded, "keeps");
    if (early.length) {
      const faults = early.map((it) => `${it.entry} loads ${it.package} before ${LIBRARIES}.`);
      say("FAIL", "packages", ...faults, ...lines, `Fix: make this its first import: ${IMPORT}`);
      return false;
    }
    const rule = `That is sound if every page and server imports ${LIBRARIES}, or the game, first.`;
    say("ok", "packages", ...lines, rule);
  }
  if (called.length) {
    const advice = `Engines round that differently. If the game uses the result, compute it with Rollroom's math or in game.level, or use state mode.`;
    say("warn", "packages", ...describe(called, "calls"), advice);
  }
  return true;
}
