import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { logsOf } from "../support/hosts.ts";
import { freePort, until } from "../support/processes.ts";
import { ask, create, enter, game, PROCESS_HOSTS, ROOT, remove, start, visit } from "./support.ts";

/** Each sample's value, by its name and labels, less the prefix that all must have. */
async function scrape({ url }) {
  const response = await fetch(`${url}/metrics`, { headers: ROOT });
  expect(response.headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
  const text = await response.text();
  const manual = readFileSync("docs/operating.md", "utf8");
  for (const [, name] of text.matchAll(/^# TYPE (\S+)/gm)) expect(manual).toContain(`\`${name}\``);
  const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return Object.fromEntries(
    samples
      .map((line) => /^rollroom_(\S+) (\S+)$/.exec(line))
      .map(([, name, value]) => [name, +value]),
  );
}

test.each(PROCESS_HOSTS)(
  "%s tells an admin what is happening, and no count falls when a room goes",
  async (host) => {
    const server = await start(host);
    expect(await ask(server, "GET", "/metrics")).toMatch(/^403 unauthorized: .*"admin"/);
    expect(await scrape(server)).toMatchObject({ rooms: 0, players: 0, frames_total: 0 });
    await create(server, { id: "asleep" });
    const [player] = [await enter(server, "a"), await enter(server, "a")];
    await enter(server, "a", { spectate: true });
    await visit(server, "vip");
    player.setInput({ x: 1 });
    player.confirmed.state.gifts.push("a desync");
    const busy = await until(async () => {
      const now = await scrape(server);
      return now.desyncs_total && now.inputs_total && now.sockets === 3 && now.players === 2 && now;
    });
    expect(busy).toMatchObject({ rooms: 1, stored_rooms: 2, spectators: 1, desyncs_total: 1 });
    expect(busy['refusals_total{code="unauthorized"}']).toBe(2);
    expect(busy.frame_seconds_count).toBe(busy.frames_total);
    for (const name of [
      "frame_seconds_sum",
      "sent_bytes_total",
      "received_bytes_total",
      "rows_written_total",
      "stored_bytes",
    ]) {
      expect(busy[name], name).toBeGreaterThan(0);
    }

    await remove(server, "a");
    await create(server, { id: "a" });
    const after = await scrape(server);
    expect(after).toMatchObject({ rooms: 0, players: 0, desyncs_total: 1 });
    expect(after.rows_written_total).toBeGreaterThan(busy.rows_written_total);
  },
);

test("/metrics is served under the path that the routes are mounted at", async () => {
  const mount = (routes) => new Hono().route("/game", routes);
  const server = await serve(game, { dataDir: false, port: 0, authorizeAdmin: () => true, mount });
  onTestFinished(() => server.close());
  expect((await scrape({ url: `${server.url}/game` })).rooms).toBe(0);
});

test.each(["bun", "deno"])(
  "a relay on %s counts its clients, and logs when its upstream goes and returns",
  async (runtime) => {
    const place = { port: await freePort(), trustProxy: 1, maxRoomsPerMinute: 1 };
    const upstream = await start("bun", place);
    const relay = await start(runtime, { upstream: upstream.url, trustProxy: 0 });
    expect(await ask(relay, "GET", "/metrics")).toMatch(/^403/);
    await enter(relay, "a");
    await enter(relay, "a", { spectate: true });
    expect(await scrape(relay)).toMatchObject({
      rooms: 1,
      players: 1,
      spectators: 1,
      upstream_up: 1,
    });
    let claims = 0;
    // The upstream would believe this header, were the relay to pass it on.
    await until(async () => {
      const claim = { "X-Forwarded-For": `203.0.113.${++claims}` };
      expect(claims).toBeLessThan(5);
      return !(await visit(relay, crypto.randomUUID(), {}, claim)).welcome;
    });

    await upstream.kill();
    await until(async () => (await scrape(relay))['refusals_total{code="unreachable"}'] > 5);
    expect((await scrape(relay)).upstream_up).toBe(0);
    await start("bun", place);
    await until(() => logsOf(relay, "upstream_returned").length);
    expect(logsOf(relay, "upstream_lost")).toHaveLength(1);
    expect(logsOf(relay, "upstream_returned")[0].downMs).toBeGreaterThan(0);
  },
);
