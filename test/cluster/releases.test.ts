// The database that each release left, opened by this one. If this fails, fix the code and never the files.
import { readFileSync } from "node:fs";
import { describe, test } from "vitest";
import { expectMatchToGoOn, expectTurnsToGoOn } from "../kept/expectations.ts";
import { releasesWith, startServer } from "../kept/hosts.ts";
import { RUNTIMES } from "../support/processes.ts";
import { newDatabase, query, restore } from "./postgres.ts";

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
