// Runs the fault simulation over many seeds.
import { fork } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { planOf } from "./plan.ts";
import { problemsOf } from "./seed.ts";

const USAGE = "Usage: npm run soak -- [--seeds COUNT] [--from SEED] [--jobs COUNT] [--trace FILE]";
const MAX_PROBLEM_LENGTH = 1500;

function readOptions() {
  const text = { type: "string" };
  const { values } = parseArgs({ options: { seeds: text, from: text, jobs: text, trace: text } });
  const [count, first, jobs] = [values.seeds ?? 5000, values.from ?? 1, values.jobs ?? 1].map(
    Number,
  );
  if (!([count, first, jobs].every(Number.isInteger) && count > 0 && jobs > 0)) {
    throw new Error("--seeds, --from and --jobs must be whole numbers, and the counts above 0.");
  }
  return { count, first, jobs, trace: values.trace && readFileSync(values.trace, "utf8") };
}

const attempt = (seed, trace) =>
  problemsOf(seed, trace).catch((error) => {
    if (trace && error.code === "bad_option") throw error;
    return [error.stack];
  });

/** Runs seeds in another process, with this one's arguments. */
function startJob() {
  const child = fork(process.argv[1], process.argv.slice(2), {
    env: { ...process.env, SOAK_JOB: "1" },
  });
  const run = (seed) =>
    new Promise((answer, fail) => {
      const died = (code) => fail(new Error(`The job of seed ${seed} ended with ${code}.`));
      child.once("exit", died).once("message", (problems) => {
        child.off("exit", died);
        answer(problems);
      });
      child.send(seed);
    });
  return { run, stop: () => child.kill() };
}

function printFailure(seed, problems, trace) {
  const { has, playerCount, tickRate } = planOf(seed);
  const features = Object.keys(has).filter((name) => has[name]);
  const again = `npm run soak -- --from ${seed} --seeds 1${trace ? " --trace FILE" : ""}`;
  console.log(`Seed ${seed} failed. To see it again: ${again}`);
  console.log(`  (${playerCount} players, ${tickRate} Hz, ${features.join(", ")})`);
  for (const problem of problems) console.log(`  ${problem.slice(0, MAX_PROBLEM_LENGTH)}`);
}

async function soak({ count, first, jobs, trace }) {
  const started = Date.now();
  let shownAt = started;
  let [next, done, failures] = [first, 0, 0];
  const work = async ({ run }) => {
    while (next < first + count) {
      const seed = next++;
      const problems = await run(seed);
      done++;
      if (problems.length) {
        failures++;
        printFailure(seed, problems, trace);
      }
      if (Date.now() - shownAt > 5000) {
        shownAt = Date.now();
        console.log(`${done} of ${count} seeds, ${failures} failed`);
      }
    }
  };
  const workers =
    jobs > 1 ? Array.from({ length: jobs }, startJob) : [{ run: (seed) => attempt(seed, trace) }];
  try {
    await Promise.all(workers.map(work));
  } finally {
    for (const worker of workers) worker.stop?.();
  }
  console.log(`${count - failures} passed, ${failures} failed`);
  console.log(`in ${Math.round((Date.now() - started) / 1000)} s`);
  return failures ? 1 : 0;
}

try {
  const options = readOptions();
  if (process.env.SOAK_JOB) {
    process.on("message", async (seed) => process.send(await attempt(seed, options.trace)));
  } else process.exitCode = await soak(options);
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exitCode = 2;
}
