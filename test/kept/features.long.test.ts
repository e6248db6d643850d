// Bots, parties, lag compensation and state mode, as each release stored them. If this fails, fix the
// code and never the files.
import { cpSync, readFileSync } from "node:fs";
import { joinRoom } from "rollroom/client";
import { rematch } from "rollroom/lobby";
import { localRoom } from "rollroom/local";
import { playReplay } from "rollroom/replay";
import { verifyReplay } from "rollroom/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { nodeWithSqlite } from "../support/hosts.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { castOf, FEATURE_GAMES } from "./features.ts";
import { ask, releasesWith, replayOf, startServer, startWorker } from "./hosts.ts";

/** A process may have sent this many frames that it has not kept: 100 ms. */
const UNKEPT_FRAMES = 6;

const stored = Object.keys(FEATURE_GAMES).flatMap((kind) =>
  releasesWith(`features/${kind}`).map((version) => [version, kind]),
);

describe.each(stored)("what release %s stored in %s mode", (version, kind) => {
  const game = FEATURE_GAMES[kind];
  const pathOf = (name) => `test/kept/releases/${version}/features/${kind}/${name}`;
  const readJson = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));
  const facts = readJson("facts.json");

  async function expectReplay(bytes, frame, cast) {
    const result = await verifyReplay(game, bytes);
    expect(result).toMatchObject({ ok: true, firstFrame: 0, skippedFrames: 0, truncated: false });
    expect(result.lastFrame).toBeGreaterThanOrEqual(frame);
    const player = await playReplay(game, bytes, { frame, paused: true });
    onTestFinished(() => player.close());
    expect(castOf(player.state)).toEqual(cast);
  }

  /** Returns the frame that it was restored at. */
  async function goOn(server, { roomId, resumeKey, cast }) {
    onTestFinished(() => server.kill());
    const ada = await joinRoom(game, { url: server.url, roomId, WebSocket, resume: resumeKey });
    onTestFinished(() => ada.leave());
    const restored = await until(() => server.lines.find((line) => line.includes('"restored"')));
    const { frame } = JSON.parse(restored);
    await until(() => ada.confirmed.frame > frame + 10);
    expect(castOf(ada.confirmed.state)).toEqual(cast);
    await expectReplay(await replayOf(server, roomId), frame + 10, cast);
    // The party of a rematch comes from the stored seat.
    const again = await rematch(ada, { data: { name: "Ada" } });
    onTestFinished(() => again.leave());
    await until(() => again.confirmed.state.runners.has(again.playerId));
    expect(castOf(again.confirmed.state)).toContainEqual(["Ada", 1]);
    // A room that fell back to an earlier point would say so.
    expect(server.lines.filter((line) => /"level":"(warn|error)"/.test(line))).toEqual([]);
    return frame;
  }

  test("its replay verifies and plays", async () => {
    await expectReplay(readFileSync(pathOf("match.replay")), facts.object.frame, facts.object.cast);
  });

  test("its Durable Object goes on, and the replay spans both releases", async () => {
    const worker = await startWorker(kind);
    await ask(worker, `/rows?id=${facts.object.roomId}`, readJson("durable-object.json"), "PUT");
    expect(await goOn(worker, facts.object)).toBeGreaterThanOrEqual(facts.object.frame);
  });

  test.runIf(nodeWithSqlite)(
    "so does the folder of a killed process, with its open batch",
    async () => {
      const folder = scratchFolder();
      onTestFinished(folder.remove);
      cpSync(pathOf("data"), folder.path, { recursive: true });
      const server = await startServer("node", [nodeWithSqlite], folder.path, kind);
      const frame = await goOn(server, facts.sqlite);
      expect(frame).toBeGreaterThanOrEqual(facts.sqlite.frame - UNKEPT_FRAMES);
    },
  );

  test("so does its saved local match", async () => {
    const { frame, cast } = facts.local;
    const ada = await localRoom(game, { saved: readFileSync(pathOf("local.match")) });
    onTestFinished(() => ada.leave());
    await until(() => ada.confirmed.frame > frame + 10);
    await expectReplay(await ada.replay(), frame + 10, cast);
  });
});
