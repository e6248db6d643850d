// What each release stored goes on in a cluster: its data folder by `rollroom move`, and its own database.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { expectMatchToGoOn, expectTurnsToGoOn } from "../kept/expectations.ts";
import { releasesWith, startServer } from "../kept/hosts.ts";
import { run } from "../support/cli.ts";
import { RUNTIMES, scratchFolder } from "../support/processes.ts";
import { newDatabase, query, restore } from "./postgres.ts";

const move = (args, env = {}) =>
  run(RUNTIMES.bun[0], [resolve("dist/cli/main.js"), "move", ...args], {
    env: { ...process.env, DATABASE_URL: "", ...env },
  });

function folderOf(version) {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  cpSync(`test/kept/releases/${version}/data`, folder.path, { recursive: true });
  return folder.path;
}

test.each(readdirSync("test/kept/releases"))(
  "a match that release %s stored goes on in a cluster, and a second run changes nothing",
  async (version) => {
    const [folder, url] = [folderOf(version), await newDatabase()];
    expect(await move([folder, "--to", ` ${url} `])).toMatchObject({
      code: 0,
      output: expect.stringMatching(/^Copied 1 room into/),
    });
    const facts = JSON.parse(readFileSync(`test/kept/releases/${version}/facts.json`, "utf8"));
    await expectMatchToGoOn(await startServer("bun", RUNTIMES.bun, url), facts.sqlite);
    expect(await move([folder], { DATABASE_URL: url })).toMatchObject({
      code: 0,
      output: expect.stringMatching(/^Copied 0 rooms.* It had 1 room already/),
    });
  },
);

test("another room of the same id stays as it is, and is named", async () => {
  const [folder, url] = [folderOf("0.2.0"), await newDatabase()];
  await move([folder, "--to", url]);
  await query(url, "UPDATE rollroom.rows SET value = 'other' WHERE key LIKE 'origin%'");
  const before = await query(url, "SELECT * FROM rollroom.rows ORDER BY key");
  const { code, output } = await move([folder, "--to", url]);
  expect([code, output]).toEqual([1, expect.stringMatching(/has another room ".+"/)]);
  expect(await query(url, "SELECT * FROM rollroom.rows ORDER BY key")).toEqual(before);
});

test("a wrong folder, a missing database and a running server are each named", async () => {
  const [folder, url] = [folderOf("0.2.0"), await newDatabase()];
  const refusal = (pattern) => ({ code: 2, output: expect.stringMatching(pattern) });
  expect(await move([`${folder}/typo`, "--to", url])).toEqual(refusal(/has no rooms.sqlite/));
  expect(await move([folder])).toEqual(refusal(/--to, or in DATABASE_URL/));
  expect(await move([folder, "--to", `${url}x`])).toEqual(refusal(/does not exist/));
  const server = await startServer("bun", RUNTIMES.bun, folder);
  onTestFinished(() => server.kill());
  expect(await move([folder, "--to", url])).toEqual(refusal(/another server has it open/));
});

describe.each(releasesWith("postgres.sql"))("the cluster of release %s", (version) => {
  const pathOf = (name) => `test/kept/releases/${version}/${name}`;
  const factsIn = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));

  async function startOn(dump, kind?) {
    const url = await newDatabase();
    restore(url, pathOf(dump));
    // A killed process's lease is over, whatever this machine's clock says.
    await query(url, "UPDATE rollroom.processes SET expires_at = now()");
    return startServer("bun", RUNTIMES.bun, url, kind);
  }

  test("goes on with the match of a killed process", async () => {
    await expectMatchToGoOn(await startOn("postgres.sql"), factsIn("facts.json").postgres);
  });

  test("goes on with a match that was handed over, in the same epoch", async () => {
    const server = await startOn("handed-over.sql");
    await expectMatchToGoOn(server, factsIn("facts.json").handedOver, 1);
  });

  test("goes on with a sleeping match, and an ended one", async () => {
    const server = await startOn("turns/postgres.sql", "turns");
    await expectTurnsToGoOn(server, factsIn("turns/facts.json").postgres);
  });
});
