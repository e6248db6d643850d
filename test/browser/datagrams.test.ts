// Chromium and Firefox in one match on workerd, through a Deno relay, through a lossy UDP proxy.
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launch } from "../support/browsers.ts";
import { startFixture } from "../support/hosts.ts";
import { freePort, RUNTIMES, until } from "../support/processes.ts";
import { startUdpProxy } from "../support/udp-proxy.ts";
import { startWorkerd } from "../support/workerd.ts";

const LOSS = 0.05;
let server;
let relay;
let proxy;
let script;
let browsers = [];
let pages;

beforeAll(async () => {
  const port = await freePort();
  proxy = await startUdpProxy(port, { loss: LOSS, delayMs: 25 });
  server = await startWorkerd("test/browser/pages/datagrams-worker.ts");
  const options = { upstream: server.url, port: 0, webTransport: { port, publicPort: proxy.port } };
  relay = await startFixture("deno", { relay: options }, [...RUNTIMES.deno, "--unstable-net"]);
  const entryPoints = ["test/browser/pages/datagrams.ts"];
  const bundle = await build({ entryPoints, bundle: true, write: false, globalName: "match" });
  script = bundle.outputFiles[0].text;
  browsers = await Promise.all(["chromium", "firefox"].map((name) => launch(name, { quic: true })));
  pages = await Promise.all(browsers.map((browser) => browser.newPage()));
});
afterAll(async () => {
  await Promise.all([...browsers.map((it) => it.close()), relay?.kill(), server?.close()]);
  proxy?.close();
});

const inBoth = (run, ...args) => Promise.all(pages.map((page) => page.evaluate(run, ...args)));
const records = () => inBoth(() => record());
const untilBoth = (holds) =>
  until(async () => {
    const both = await records();
    return both.every(holds) && both;
  }, `${holds}`);

async function enter(url, prelude = "") {
  for (const page of pages) {
    await page.goto(server.url, { timeout: 0 });
    await page.addScriptTag({ content: `${prelude};${script}` });
  }
  const place = { url, roomId: crypto.randomUUID() };
  await inBoth(async (place) => void Object.assign(window, await match.play(place)), place);
}

/** Sends commands of these lengths, and expects all so far to have happened once, in order. */
async function expectSaid(lengths) {
  const total = (await records())[0].said.length + lengths.length;
  await inBoth((lengths) => say(lengths), lengths);
  for (const record of await untilBoth(({ said }) => said.length >= total)) {
    expect(record.said).toEqual(Array.from({ length: total }, (_, i) => i + 1));
    expect(record).toMatchObject({ troubles: [], reconnects: 0, desyncs: 0 });
  }
}
const SHORT_AND_LONG = [5, 5, 1500, 5, 700, 5];

test("the match moves to datagrams, and the overlay shows them and their loss", async () => {
  await enter(relay.url.replace("127.0.0.1", "localhost"));
  await untilBoth(({ transport }) => transport === "webtransport");
  await expectSaid(SHORT_AND_LONG);
  await untilBoth(({ shown }) => /TransportWebTransportPacket loss[1-9]\d?\.\d%/.test(shown));
  // Only the UDP proxy delays, so a round trip this long was made by datagrams.
  await untilBoth(({ rttMs, transport }) => rttMs >= 50 && transport === "webtransport");
});

test("the overlay's latency reaches datagrams too", async () => {
  await inBoth(() => overlay.setConditions({ latencyMs: 200 }));
  await untilBoth(({ rttMs, transport }) => rttMs >= 250 && transport === "webtransport");
  await inBoth(() => overlay.setConditions({ latencyMs: 0 }));
});

test("when UDP dies the match goes on over the socket, with nothing lost or doubled, and back", async () => {
  await untilBoth(({ transport }) => transport === "webtransport");
  proxy.loss = 1;
  await expectSaid(SHORT_AND_LONG);
  await untilBoth(({ shown }) => shown.includes("TransportWebSocket"));
  proxy.loss = LOSS;
  await untilBoth(({ transport }) => transport === "webtransport");
  await expectSaid(SHORT_AND_LONG);
});

test("a page that draws slowly can send many datagrams in one frame", async () => {
  const spy = `WebTransport = class extends WebTransport {
    constructor(...given) { window.session = super(...given); }
  }`;
  await enter(relay.url, spy);
  await untilBoth(({ transport }) => transport === "webtransport");
  expect(await inBoth(() => session.datagrams.outgoingHighWaterMark)).toEqual([32, 32]);
});

test.each([
  ["UDP is blocked", () => relay, 1, ""],
  ["the browser has no WebTransport", () => relay, 0, "delete globalThis.WebTransport"],
  ["the server makes no offer", () => server, 0, ""],
])(
  "where %s, the match is played over the socket without an error",
  async (_, host, loss, prelude) => {
    proxy.loss = loss;
    await enter(host().url, prelude);
    await expectSaid(SHORT_AND_LONG);
    await untilBoth(({ inputs }) => inputs >= 10);
    for (const record of await records()) {
      expect(record).toMatchObject({ transport: "websocket", loss: null, troubles: [] });
    }
  },
);

test("the relay has outlived all those pages, and logged nothing", async () => {
  expect((await fetch(`${relay.url}/health`)).ok).toBe(true);
  expect(relay.lines).toEqual([`listening ${relay.url}`]);
});
