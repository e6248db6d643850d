// What Bun, Deno and Node must do besides the conformance suite.
import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join as joinPath } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { join, logsOf, startHost } from "../support/hosts.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { restartable } from "./conformance.ts";

export function serving(host) {
  test(`${host} serves the page's files, and nothing beside or hidden among them`, async () => {
    const folder = scratchFolder();
    const publicDir = joinPath(folder.path, "public files");
    mkdirSync(publicDir);
    writeFileSync(joinPath(publicDir, "index.html"), "<p>play</p>");
    writeFileSync(joinPath(publicDir, "main.js"), "play()");
    writeFileSync(joinPath(publicDir, ".env"), "secret");
    writeFileSync(joinPath(folder.path, "beside.txt"), "secret");
    const server = await startHost(host, { options: { publicDir } });
    onTestFinished(() => server.kill().then(folder.remove));

    expect(await (await fetch(`${server.url}/?room=friday`)).text()).toBe("<p>play</p>");
    expect((await fetch(`${server.url}/main.js`)).headers.get("content-type")).toMatch(
      /javascript/,
    );
    expect((await (await fetch(`${server.url}/rooms/none`)).json()).error.code).toBe(
      "room_not_found",
    );
    for (const path of [
      "/.env",
      "/%2eenv",
      "/../beside.txt",
      "/%2e%2e/beside.txt",
      "/..%2fbeside.txt",
    ]) {
      const response = await new Promise((answer) => get(server.url, { path }, answer));
      expect([400, 404], path).toContain(response.resume().statusCode);
    }
  });

  test(`${host} refuses rooms past its caps, and runs those that it has`, async () => {
    const server = await startHost(host, { options: { maxRooms: 2, maxStoredRooms: 3 } });
    onTestFinished(() => server.kill());
    const first = await join(server.url, "a");
    await join(server.url, "b");
    await expect(join(server.url, "c")).rejects.toMatchObject({
      code: "server_full",
      message: expect.stringMatching(/maxRooms/),
    });
    expect((await join(server.url, "b")).playerId).toBe(2);
    first.leave();
    await until(
      async () => (await (await fetch(`${server.url}/rooms/a`)).json()).status === "sleeping",
    );
    await join(server.url, "c");
    const response = await fetch(`${server.url}/rooms`, { method: "POST" });
    expect(response.status).toBe(503);
    expect((await response.json()).error.message).toMatch(/maxStoredRooms/);
  });
}

export function storing(host) {
  test(`${host} loses no frame to SIGTERM, and shares its data folder with no one`, async () => {
    const handle = await restartable(host);
    const { dataDir } = handle.place;
    await expect(startHost(host, { dataDir })).rejects.toThrow(/another server has it open/);

    const room = await join(handle.server.url, "term");
    room.setInput({ x: 1 });
    await until(() => room.me().x > 20);
    await handle.server.kill("SIGTERM");
    await until(() => room.status === "reconnecting");
    const { frame, state } = room.confirmed;
    const { x } = state.players.get(1);
    await handle.start();
    await until(() => room.status === "connected" && logsOf(handle.server, "restored").length);
    expect(logsOf(handle.server, "restored")[0].frame).toBeGreaterThanOrEqual(frame);
    expect(room.me().x).toBeGreaterThanOrEqual(x);
  });
}
