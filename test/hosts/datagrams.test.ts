// The Deno host's UDP port. test/browser/datagrams.test.ts has the relay's, with browsers.
import { execFile } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { networkInterfaces } from "node:os";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { serve } from "../../src/hosts/node.ts";
import { makeCertificate, readCertificate } from "../../src/hosts/webtransport/certificate.ts";
import { joinRoom } from "../../src/page/index.ts";
import { webTransport } from "../../src/page/webtransport.ts";
import { probe } from "../support/games.ts";
import { bundleScript, RUNTIMES, scratchFolder } from "../support/processes.ts";

const DAY_MS = 86_400_000;
const folder = scratchFolder();
let script;
beforeAll(async () => {
  script = await bundleScript("test/hosts/fixture/datagrams.ts", folder.path);
});
afterAll(folder.remove);

async function onDeno(scenario, flags = ["--unstable-net", "--v8-flags=--expose-gc"]) {
  const [deno, ...args] = [...RUNTIMES.deno, ...flags, script, scenario];
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  return JSON.parse((await promisify(execFile)(deno, args, { env, timeout: 60_000 })).stdout);
}

test("a player and a spectator get datagrams, and those whom authorize refuses get no ticket", async () => {
  expect(await onDeno("play")).toEqual({
    said: [7],
    samePort: true,
    unauthorized: expect.stringMatching(/^unauthorized/),
    sessions: 2,
    result: "won",
  });
});

test("a connection that goes silent in its handshake does not take the server with it", async () => {
  expect(await onDeno("vanish")).toBe("connected");
});

test("the certificate is renewed, while open sessions go on", async () => {
  expect(await onDeno("renew")).toEqual({ hashes: 2, sessions: 2, reconnects: 0 });
});

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");

test.runIf(hasIpv6)("a UDP port on any address takes IPv6 as well as IPv4", async () => {
  expect(await onDeno("bothFamilies")).toEqual(["webtransport", "::1"]);
});

test("a cert and key of one's own are used, however they were saved", async () => {
  expect(await onDeno("ownCertificate")).toBe(true);
});

test("mistakes in the option are refused at start, by name", async () => {
  expect([...(await onDeno("mistakes")), await onDeno("withoutFlag", [])]).toEqual(
    [
      "options.webTransport must be an object",
      'options.webTransport has no field "prot"',
      "options.webTransport needs both cert and key",
      "options.webTransport.cert must be a PEM file's text: pass the text, not the path",
      "options.webTransport.key must be a PEM file's text",
      "options.webTransport.key is not the key of its cert",
      "Could not listen on UDP 127.0.0.1",
      "options.webTransport needs deno run --unstable-net",
    ].map((start) => expect.stringContaining(`bad_option: ${start}`)),
  );
  expect(await onDeno("onOldDeno")).toContain("needs Deno 2.9.6 or later, and this is 2.9.0");
  await expect(serve(probe, { dataDir: false, port: 0, webTransport: {} })).rejects.toThrow(
    "only rollroom/deno",
  );
  const options = { url: "http://127.0.0.1:1", roomId: "a", WebSocket, transport: webTransport };
  await expect(joinRoom(probe, options)).rejects.toThrow("Write transport: webTransport()");
});

test("a certificate is within the two weeks that browsers allow, and is refused once it has expired", async () => {
  const { cert, key } = await makeCertificate();
  const { validFrom, validTo } = new X509Certificate(cert);
  expect(Math.round((Date.parse(validTo) - Date.parse(validFrom)) / DAY_MS)).toBe(10);
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + 8 * DAY_MS);
  expect(() => readCertificate(cert, key)).toThrow("cert expired on");
});
