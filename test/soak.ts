// Runs the fault simulation over many seeds.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { faultRun } from "./support/fault-run.ts";

const USAGE = "Usage: npm run soak -- [--seeds COUNT] [--from SEED] [--trace FILE]";

async function soak() {
  const text = { type: "string" };
  const { values } = parseArgs({ options: { seeds: text, from: text, trace: text } });
  const [count, first] = [Number(values.seeds ?? 10_000), Number(values.from ?? 1)];
  if (!(Number.isInteger(count) && count > 0 && Number.isInteger(first))) {
    throw new Error("--seeds and --from must be whole numbers.");
  }
  const trace = values.trace && readFileSync(values.trace, "utf8");
  const started = Date.now();
  let shownAt = started;
  let failures = 0;
  for (let seed = first; seed < first + count; seed++) {
    const { problems } = await faultRun(seed, trace).catch((error) => {
      if (error.code === "bad_option") throw error;
      return { problems: [error.stack] };
    });
    if (problems.length) {
      failures++;
      const again = `npm run soak -- --from ${seed} --seeds 1${trace ? " --trace FILE" : ""}`;
      console.log(`Seed ${seed} failed. To see it again: ${again}\n  ${problems.join("\n  ")}`);
    }
    if (Date.now() - shownAt > 5000) {
      shownAt = Date.now();
      console.log(`${seed - first + 1} of ${count} seeds, ${failures} failed`);
    }
  }
  console.log(`${count - failures} passed, ${failures} failed`);
  console.log(`in ${Math.round((Date.now() - started) / 1000)} s`);
  return failures ? 1 : 0;
}

process.exitCode = await soak().catch((error) => {
  console.error(`${error.message}\n${USAGE}`);
  return 2;
});
