import { expect, onTestFinished, test } from "vitest";
import { join, logsOf, startHost } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { surviving } from "./conformance.ts";
import { keepingEvents, keepingSecrets, outside } from "./outside.ts";

surviving("workerd");
outside("workerd");
keepingEvents("workerd");
keepingSecrets("workerd", "bun");

test("an object that falls asleep frees its state, and opens the match again from storage", async () => {
  const server = await startHost("workerd", { game: { frees: true } });
  onTestFinished(() => server.kill());
  const first = await join(server.url, "sleepy");
  first.leave();
  await until(() => logsOf(server, "freed").length);
  const second = await join(server.url, "sleepy");
  expect([second.confirmed.epoch, second.playerId]).toEqual([2, 2]);
});
