import { expect, test } from "vitest";
import { outputListener } from "../../src/cli/engines/answer.ts";
import { whileRunning } from "../../src/cli/engines/child.ts";
import { runJob, testEngines } from "./engine-suite.ts";

testEngines({ node: "Node", bun: "Bun", deno: "Deno", workerd: "Cloudflare-Workers" });

test("what a job throws is passed on", async () => {
  await expect(runJob("workerd", { fail: "no luck" })).rejects.toThrow("no luck");
});

test.each([
  ["for (;;);", 200, "it gave no answer in 0.2 s"],
  ["throw new TypeError('broken')", 60_000, "it ended with code 1: TypeError: broken"],
])("an engine that runs %s is stopped, with the reason", async (code, timeoutMs, reason) => {
  const running = whileRunning(
    process.execPath,
    { args: ["-e", code] },
    timeoutMs,
    outputListener(),
  );
  await expect(running).rejects.toThrow(reason);
});
