// Runs on Bun. It reads IP packets from a TUN device and writes each back a fixed time later, with
// its two addresses swapped, which leaves the checksums right. So this machine talks to itself as
// if to another, and TCP sees the whole round trip, which it would not through a proxy. Unlike
// netem, this needs nothing of the kernel that a container may lack.
import { dlopen } from "bun:ffi";
import { openSync, readSync, writeSync } from "node:fs";
import { argv } from "node:process";

const TUNSETIFF = 0x40_04_54_ca;
const TUN_WITHOUT_HEADER = 0x1001;
const POLLIN = 1;
const [SOURCE, DESTINATION] = [12, 16];

const [device = "", delayMs] = argv.slice(2);
const libc = dlopen("libc.so.6", {
  ioctl: { args: ["i32", "u64", "ptr"], returns: "i32" },
  poll: { args: ["ptr", "u64", "i32"], returns: "i32" },
}).symbols;

const tun = openSync("/dev/net/tun", "r+");
const request = Buffer.alloc(40);
request.write(device);
request.writeUInt16LE(TUN_WITHOUT_HEADER, 16);
if (libc.ioctl(tun, TUNSETIFF, request) < 0) throw new Error(`Could not open ${device}.`);
console.log(`listening ${device}`);

const waiting: { dueMs: number; packet: Buffer }[] = [];
const buffer = Buffer.alloc(2000);
for (;;) {
  while (waiting[0] && waiting[0].dueMs <= performance.now()) {
    writeSync(tun, waiting[0].packet);
    waiting.shift();
  }
  const waitMs = waiting[0] ? Math.max(0, Math.ceil(waiting[0].dueMs - performance.now())) : -1;
  if (libc.poll(Int32Array.of(tun, POLLIN), 1, waitMs) < 1) continue;
  const packet = Buffer.from(buffer.subarray(0, readSync(tun, buffer)));
  if (packet.readUInt8(0) >> 4 !== 4) continue;
  buffer.copy(packet, SOURCE, DESTINATION, DESTINATION + 4);
  buffer.copy(packet, DESTINATION, SOURCE, SOURCE + 4);
  waiting.push({ dueMs: performance.now() + Number(delayMs), packet });
}
