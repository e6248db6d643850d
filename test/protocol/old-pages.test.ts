// What release 0.2.0 sends first, and how it reads the answer, spelt out without today's codecs.
import { expect, test } from "vitest";
import { startCluster } from "../lobby/cluster.ts";

const IDENTITY = '"simulation":1,"name":"lobby","version":1,"fingerprint":"0badf00d"';
const KEY = "0123456789abcdef0123456789abcdef";
const HELLO = `{${IDENTITY},"role":"player","mode":"inputs","secret":"${KEY}","instance":"0.5 rejections payload=","attempt":1,"returning":false,"json":"{}","epoch":0,"frame":0}`;
const TICKET = `{${IDENTITY},"key":"${KEY}","json":"{}"}`;

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, n >> 7]);
const text = (ascii) => [...varint(ascii.length), ...Buffer.from(ascii)];

test.each([
  ["hello", "/rooms/old/socket", HELLO],
  ["ticket", "/lobby/queues/casual/socket", TICKET],
])("a page of protocol 1 that sends its %s is told to reload", async (_, path, json) => {
  const cluster = await startCluster();
  const socket = new (cluster.page().WebSocket)(`ws://cluster.test${path}`);
  const heard = [];
  socket.onopen = () => socket.send(Uint8Array.of(0, 1, ...text(json)));
  socket.onmessage = ({ data }) => heard.push([...data]);
  socket.onclose = () => heard.push("closed");
  await cluster.run(1000);
  const why =
    "The page speaks protocol 1 and the server 2. Reload the page, or build both with one release of Rollroom.";
  expect(heard).toEqual([[0, ...text("protocol_mismatch"), ...text(why)], "closed"]);
});
