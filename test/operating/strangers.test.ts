// What one anonymous visitor can try, on every host. `npm run bench -- load --part hostile` times it.
import { Agent, request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { encodeRepair } from "../../src/protocol/upstream.ts";
import { MAX_BODY_BYTES } from "../../src/server/http/routes.ts";
import { MAX_PAYLOAD_BYTES } from "../../src/sim/limits.ts";
import { logsOf } from "../support/hosts.ts";
import { until } from "../support/processes.ts";
import { ask, create, enter, launch, PROCESS_HOSTS, ROOT, status, visit } from "./support.ts";

const ROOMS_PER_MINUTE = 6;
let addresses = 0;
/** Each test has an address of its own, as a proxy on a process and Cloudflare would give it. */
function newcomer() {
  const address = `203.0.113.${++addresses}`;
  return { "X-Forwarded-For": `192.0.2.1, ${address}`, "CF-Connecting-IP": address };
}

describe.each([...PROCESS_HOSTS, "workerd"])("a stranger on %s", (host) => {
  let server;
  beforeAll(async () => {
    const proxy = host === "workerd" ? {} : { trustProxy: 1 };
    server = await launch(host, { maxRoomsPerMinute: ROOMS_PER_MINUTE, ...proxy });
  });
  afterAll(() => server.kill());

  test("may post 256 KiB, and a user or an admin 4 MiB", async () => {
    const post = (bytes, token?) =>
      create(
        server,
        { payload: "x".repeat(bytes - 2) },
        { ...newcomer(), ...(token && { authorization: `Bearer ${token}` }) },
      );
    expect((await post(256 << 10)).frame).toBe(0);
    expect(await post((256 << 10) + 1, "junk")).toMatch(/^400 bad_payload: .*maxPayloadBytes/);
    expect(await post(2 << 20)).toMatch(/^413 bad_request: .*maxPayloadBytes/);
    for (const token of ["user", "root"])
      expect((await post(MAX_PAYLOAD_BYTES, token)).frame).toBe(0);
    expect(await post(MAX_PAYLOAD_BYTES + 1, "user")).toMatch(/^400 .*the limit is 4194304.$/);
  });

  test("is refused before a long body is parsed", async () => {
    // None of these is JSON, so a parser would have been the first to complain.
    const junk = `{"data":[${"0,".repeat(200_000)} oops]}`;
    expect(await ask(server, "POST", "/rooms?id=%20VIP", junk, newcomer())).toMatch(/^403/);
    for (const route of ["events", "hints", "kick"]) {
      expect(await ask(server, "POST", `/rooms/a/${route}`, junk)).toMatch(/^403 unauthorized/);
      expect(await ask(server, "POST", `/rooms/a/${route}`, junk, ROOT)).toMatch(/must be JSON/);
    }
    const deep = `{"payload":${"[".repeat(1000)}${"]".repeat(1000)}}`;
    expect(await create(server, deep, newcomer())).toMatch(/nests deeper/);
  });

  test("may send a body in chunks, within the same limit", async () => {
    const post = async (text) => {
      const init = { method: "POST", headers: newcomer(), duplex: "half" };
      const response = await fetch(`${server.url}/rooms`, {
        ...init,
        body: new Blob([text]).stream(),
      });
      const { id, error } = await response.json();
      return id ?? error.message;
    };
    expect(await post('\ufeff{"id":" Chunked "}\r\n')).toBe("chunked");
    expect(await post(" ".repeat(278_529))).toMatch(/over 278528 bytes/);
  });

  test("who is refused uses up nothing of a neighbour's allowance", async () => {
    const from = newcomer();
    await create(server, { id: "taken" }, ROOT);
    for (let i = 0; i <= ROOMS_PER_MINUTE; i++) {
      expect(await create(server, { id: "vip" }, from)).toMatch(/^403/);
      expect(await create(server, { id: "taken" }, from)).toMatch(/^409/);
      expect((await visit(server, "vip", {}, from)).error).toMatch(/^unauthorized/);
      expect((await visit(server, "new", { version: 0 }, from)).error).toMatch(/^version_mismatch/);
    }
    expect((await create(server, {}, from)).frame).toBe(0);
    expect((await visit(server, "new", {}, from)).welcome.playerId).toBe(1);
  });

  test("cannot make a room other than the one that authorize was asked about", async () => {
    const long = { id: "vip 2", payload: "x".repeat(300_000) };
    const user = { ...newcomer(), authorization: "Bearer user" };
    for (const body of [{ id: "vip 2" }, long]) {
      expect(await ask(server, "POST", "/rooms?id=plain", body, user)).toMatch(/^403/);
    }
    expect(await status(server, "vip 2")).toMatch(/^404/);
  });

  test("may make only so many rooms, by request or by joining, which holds up no one else", async () => {
    const from = newcomer();
    const many = (make) => Promise.all(Array.from({ length: ROOMS_PER_MINUTE }, (_, i) => make(i)));
    expect(await many(async () => (await create(server, {}, from)).frame)).toEqual(
      Array(6).fill(0),
    );
    const refused = /rate_limited: .*raise maxRoomsPerMinute/;
    // A slow machine earns a room now and then, so each refusal gets a few tries.
    await until(async () => refused.test(await create(server, {}, from)));
    const withJunkToken = { ...from, authorization: "Bearer junk" };
    await until(async () => refused.test(await create(server, {}, withJunkToken)));
    expect((await create(server, { id: "vip final" }, { ...from, ...ROOT })).id).toBe("vip final");
    expect((await create(server, {}, newcomer())).frame).toBe(0);

    const first = await many((i) => visit(server, `made ${i}`, {}, from));
    expect(first.map(({ error }) => error)).toEqual(Array(6).fill(undefined));
    await until(async () =>
      refused.test((await visit(server, crypto.randomUUID(), {}, from)).error),
    );
    expect((await visit(server, "made 0", {}, from)).welcome.playerId).toBe(2);
    for (const { socket } of first) socket.terminate();
  });

  test("cannot keep a room full with joins that drop at once", async () => {
    await create(server, { id: "drop" }, newcomer());
    const drop = async () => (await visit(server, "drop")).socket.terminate();
    await Promise.all(Array.from({ length: 8 }, drop));
    await until(async () => (await status(server, "drop")).players.every((it) => !it.connected));
    expect((await enter(server, "drop")).playerId).toBe(9);
  });

  test("who stops reading and asks for snapshots is sent one, and dropped", async () => {
    await create(server, { id: "big", payload: { ballastBytes: 1 << 20 } }, newcomer());
    const { socket } = await visit(server, "big", { role: "spectator" });
    socket.pause();
    for (let i = 0; i < 11; i++) socket.send(encodeRepair(1));
    await until(() => logsOf(server, "socket_closed").some(({ code }) => code === "too_slow"));
    expect((await status(server, "big")).figures.snapshotsSent).toBeLessThanOrEqual(2);
  });

  test("gets no long text echoed or logged, and repeats are counted", async () => {
    const long = "x".repeat(60_000);
    expect((await create(server, { [long]: 1 }, newcomer())).length).toBeLessThan(300);
    await create(server, { id: "noise" }, newcomer());
    const noise = () => visit(server, "noise", { [long]: 1 });
    const visitors = await Promise.all(Array.from({ length: 120 }, noise));
    expect(visitors[0].error).toMatch(/^bad_message: hello has no field "x{64}"/);
    await until(() => logsOf(server, "socket_closed").length >= 50);
    const logged = logsOf(server, "socket_closed").filter(({ code }) => code === "bad_message");
    expect(logged.length).toBeLessThanOrEqual(100);
    expect(Math.max(...server.lines.map(({ length }) => length))).toBeLessThan(1500);
  });

  test("a page may send Idempotency-Key", async () => {
    const headers = { origin: "https://a.example", "access-control-request-method": "POST" };
    const response = await fetch(`${server.url}/rooms/a/events`, { method: "OPTIONS", headers });
    expect(response.headers.get("access-control-allow-headers")).toMatch(/Idempotency-Key/i);
  });

  if (host === "workerd") return;
  test.each([false, true])("is answered again after a 413 (chunked: %s)", async (chunked) => {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const send = (path, body?) =>
      new Promise((answer) => {
        const headers = { ...ROOT, ...(chunked && body && { "Transfer-Encoding": "chunked" }) };
        request(server.url + path, { agent, headers, method: body ? "POST" : "GET" }, (response) =>
          response.resume().on("end", () => answer(response.statusCode)),
        )
          .on("error", ({ message }) => answer(message))
          .end(body);
      });
    const body = Buffer.alloc(20 * MAX_BODY_BYTES, " ");
    expect([await send("/rooms/a/events", body), await send("/health")]).toEqual([413, 200]);
    agent.destroy();
  });
});
