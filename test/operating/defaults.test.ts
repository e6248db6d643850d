// What must hold on every host for someone who sets no option against it.
import { existsSync } from "node:fs";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CODE_ALPHABET } from "../../src/protocol/code.ts";
import { bundleScript, RUNTIMES, startProcess } from "../support/processes.ts";
import {
  ask,
  create,
  folder,
  launch,
  PROCESS_HOSTS,
  ROOT,
  start,
  status,
  visit,
} from "./support.ts";

const relaySecret = "a-secret-of-the-relay's&own";
const wrongCode = (i) =>
  `222${[529, 23, 1].map((it) => CODE_ALPHABET[Math.floor(i / it) % 23]).join("")}`;

describe.each([...PROCESS_HOSTS, "workerd"])("on %s", (host) => {
  let server;
  beforeAll(async () => {
    server = await launch(host, { relaySecret, queues: { casual: {} } });
  });
  afterAll(() => server.kill());

  /** Headers as they reach the host from a public address, which may itself be a proxy. */
  const via = (address, behind?) =>
    host === "workerd"
      ? { "CF-Connecting-IP": address, ...(behind && { "X-Forwarded-For": behind }) }
      : { "X-Forwarded-For": [behind, address].filter(Boolean).join() };
  const guess = async (code, headers, at = server) => {
    const answer = await ask(at, "GET", `/rooms/${code}`, undefined, headers);
    return answer.id ? 200 : Number(answer.slice(0, 3));
  };
  const guessUntilRefused = async (headers, at?) => {
    let count = 0;
    while ((await guess(wrongCode(count), headers, at)) === 404) count++;
    return count;
  };

  test("another site's page cannot play with a visitor's cookie, through a relay either", async () => {
    const relay = await start("bun", { upstream: server.url });
    const from = async (at, origin, role) =>
      (await visit(at, "members", { role }, { cookie: "member=yes", origin })).error;
    for (const at of [server, relay]) {
      for (const role of ["player", "spectator"]) {
        expect(await from(at, server.url, role)).toBeUndefined();
        for (const origin of ["https://foes.example", "null"]) {
          expect(await from(at, origin, role)).toMatch(/^unauthorized: .*Cookies count only/);
        }
      }
    }
  });

  test("middleware that is added to the routes runs before them", async () => {
    expect(await create(server, {}, { "x-guard": "1" })).toMatch(/^401 guard/);
    await create(server, { id: "guarded" });
    expect(await ask(server, "GET", "/rooms/guarded", undefined, { "x-guard": "1" })).toMatch(
      /^401/,
    );
  });

  test("only an admin sees a room's figures", async () => {
    expect(await create(server, { id: "figures" })).not.toHaveProperty("figures");
    expect(await ask(server, "GET", "/rooms/figures")).not.toHaveProperty("figures");
    expect((await status(server, "figures")).figures.inputs).toBe(0);
  });

  test("a request that offers h2c, as Java's do, is an ordinary one", async () => {
    const headers = { ...ROOT, connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" };
    const send = (method, path, body?) =>
      new Promise((answer, fail) => {
        const read = (response) => response.resume().on("end", () => answer(response.statusCode));
        request(server.url + path, { method, headers }, read)
          .on("error", fail)
          .end(body);
      });
    // Deno's own server refuses such a request if it has a body, before any code sees it.
    if (host === "deno") await create(server, { id: "java" });
    else expect(await send("POST", "/rooms", '{"id":"java"}')).toBe(201);
    expect(await send("DELETE", "/rooms/java")).toBe(204);
    expect(await status(server, "java")).toMatch(/^404/);
  });

  test.each([
    ["an undeclared proxy", (client) => via("203.0.113.1", client)],
    ["a relay that proves itself", (client) => ({ "X-Forwarded-For": client })],
  ])("one player's typos behind %s lock out no other", async (kind, headersOf) => {
    const at = /relay/.test(kind)
      ? await start("bun", { upstream: server.url, relaySecret })
      : server;
    const { id } = await ask(server, "POST", "/rooms?with=code");
    const [typist, other] = /relay/.test(kind)
      ? ["192.0.2.1", "192.0.2.2"]
      : ["192.0.2.3", "192.0.2.4"];
    expect(await guessUntilRefused(headersOf(typist), at)).toBeLessThan(60);
    expect(await guess(id, headersOf(other), at)).toBe(200);
  });

  test("nor do those of all who come through another zone's Worker, as Discord's do", async () => {
    const headers = via("2a06:98c0:3600::103");
    for (let i = 0; i < 60; i++) expect(await guess(wrongCode(i), headers)).toBe(404);
  });

  test("a relay is not believed without the secret", async () => {
    let claims = 0;
    const headers = {
      ...via("203.0.113.2"),
      get "Rollroom-Relay"() {
        return `secret=wrong&address=192.0.2.${++claims % 250}`;
      },
    };
    for (let i = 0; (await guess(wrongCode(i), { ...headers })) === 404; i++)
      expect(i).toBeLessThan(60);
  });
});

test.each(["node", "workerd"])("on %s, a seed in state mode needs an admin", async (host) => {
  const server = await start(host, { hidden: true });
  for (const token of ["junk", "user"]) {
    const refusal = await create(server, { seed: 7 }, { authorization: `Bearer ${token}` });
    expect(refusal).toMatch(/^403 unauthorized: .*seed/);
  }
  expect([(await create(server)).frame, (await create(server, { seed: 7 }, ROOT)).frame]).toEqual([
    0, 0,
  ]);
});

test("origins takes subdomains and null, and trusts the cookies of the first alone", async () => {
  const server = await start("node", { origins: [" HTTPS://*.Example.com/ ", "null"] });
  const from = async (origin, room = "members") =>
    (await visit(server, room, {}, { cookie: "member=yes", origin })).error?.split(":")[0];
  expect([await from("https://a.b.example.com"), await from("null", "open")]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await from("null")).toBe("unauthorized");
  for (const origin of [
    "https://example.com",
    "http://a.example.com",
    "https://aexample.com",
    "https://a.example.com.evil.net",
    "https://a.example.com:8443",
  ]) {
    expect(await from(origin), origin).toBe("origin_refused");
  }
});

test("a process with no dataDir keeps its rooms over a restart", async () => {
  const cwd = folder();
  const script = await bundleScript("test/operating/fixture/default-storage.ts", cwd);
  const run = () => startProcess([...RUNTIMES.bun, "--cwd", cwd, script]);
  const first = await run();
  await create(first, { id: "kept" });
  await first.kill();
  const second = await run();
  const answer = await ask(second, "GET", "/rooms/kept");
  await second.kill();
  expect([answer.id, existsSync(`${cwd}/data/rooms.sqlite`)]).toEqual(["kept", true]);
});
