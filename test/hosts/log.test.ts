import { expect, test, vi } from "vitest";
import { writeLog } from "../../src/server/log/log.ts";

test("a logger that throws or rejects takes nothing with it", async () => {
  const said = vi.spyOn(console, "error").mockImplementation(() => {});
  const log = () => {
    throw new Error("no network");
  };
  const entry = { level: "info", event: "created", roomId: "a" };
  writeLog({ log }, entry);
  writeLog({ log: async () => log() }, entry);
  await new Promise((resolve) => setTimeout(resolve));
  expect(said.mock.calls).toEqual(Array(2).fill(["The log option threw: no network"]));
  said.mockRestore();
});
