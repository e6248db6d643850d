import { execFile } from "node:child_process";
import { onTestFinished } from "vitest";
import { bundleScript, scratchFolder } from "./processes.ts";

/** Runs the arena's commentator until the test ends. `exited` gives its exit code and its errors. */
export async function startCommentator(link, HINT_SECRET) {
  const folder = scratchFolder();
  const script = await bundleScript("examples/arena/commentator.ts", folder.path);
  const env = { ...process.env, HINT_SECRET };
  const exited = new Promise((done) => {
    const child = execFile(process.execPath, [script, link], { env }, (error, _, stderr) =>
      done([error?.code ?? 0, stderr.trim()]),
    );
    onTestFinished(() => void child.kill());
  });
  return { exited: exited.finally(folder.remove) };
}
