// Finds the lines, the packages' too, that a bundler without Rollroom's transform may change.
import { counted } from "../../../base/text.ts";
import { listFindings, say } from "../report.ts";
import type { Finding } from "../source/check-source.ts";
import { readSource, type Source } from "../source/program.ts";
import { isExactPower } from "../source/rules/arithmetic.ts";
import { keyOf, Tree } from "../source/tree.ts";
import { waiverAt } from "../source/waivers.ts";
import type { Build } from "./bundlers.ts";

/** One package may have hundreds, and one setting mends them all. */
const MAX_LISTED = 5;

const isInPackage = ({ file }: Finding): boolean => /node_modules[\\/]/.test(file);

function findingsOf({ program, placeOf }: Source, { bundler }: Build): Finding[] {
  const tree = new Tree(program);
  const found = tree.all("MemberExpression").flatMap((at): Finding[] => {
    const name = keyOf(at) ?? "";
    if (tree.globalOf(at.object) !== "Math" || !bundler.changes.includes(name)) return [];
    const place = placeOf(at);
    if (!place || waiverAt(place) || isExactPower(tree, at)) return [];
    const [problem, instead] =
      name === "random"
        ? ["may drop or move a call of Math.random, and so shift every later draw", "ctx.random"]
        : [`may write Math.${name} as ** or work it out itself`, `math.${name} from "rollroom"`];
    const finding = {
      ...place,
      rule: "build",
      problem: `${bundler.name} ${problem}.`,
      fix: `${bundler.remedy}.`,
      declared: undefined,
      acrossEngines: true,
    };
    return [
      isInPackage(finding) ? finding : { ...finding, fix: `${finding.fix} Or use ${instead}.` },
    ];
  });
  return found.sort((a, b) => +isInPackage(a) - +isInPackage(b));
}

/** It says nothing of a project in which it found no bundler. */
export async function buildsPass(file: string, builds: readonly Build[]): Promise<boolean> {
  let passes = true;
  for (const build of builds) {
    const { bundler, hasTransform } = build;
    const title = `${bundler.name} (${build.file})`;
    const isAtRisk = !hasTransform && bundler.changes.length > 0;
    const findings = isAtRisk ? findingsOf(await readSource(file, "with packages"), build) : [];
    if (findings.length) {
      const summary = `${title} may change ${counted(findings.length, "use")} of Math, and the page would then desync`;
      say("FAIL", "build", summary, ...listFindings(findings, MAX_LISTED));
      passes = false;
    } else {
      const why = hasTransform ? "has Rollroom's plugin" : "changes nothing that the game uses";
      say("ok", "build", `${title} ${why}`);
    }
  }
  return passes;
}
