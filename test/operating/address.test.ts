import { expect, onTestFinished, test, vi } from "vitest";
import { sourceOf } from "../../src/server/admission/address.ts";
import { Limiter, MAX_COUNTS } from "../../src/server/admission/limiter.ts";

const via = (list) => ({ "X-Forwarded-For": list });

test.each([
  ["a direct client", {}, "203.0.113.7", undefined, "203.0.113.7"],
  ["IPv4 on a dual socket", {}, "::ffff:203.0.113.7", undefined, "203.0.113.7"],
  ["one IPv6 household", {}, "2001:DB8:0:1:aaaa::5", undefined, "2001:db8:0:1::"],
  ["a short IPv6 address", {}, "2001:db8::5%eth0", undefined, "2001:db8::"],
  ["a client that claims another", via("192.0.2.1"), "203.0.113.7", undefined, "203.0.113.7"],
  ["an undeclared local proxy", via("192.0.2.1"), "172.17.0.1", undefined, "192.0.2.1"],
  [
    "two of them, and a lie",
    via("192.0.2.1, 203.0.113.7, 10.0.0.2"),
    "::1",
    undefined,
    "203.0.113.7",
  ],
  ["no proxy, and said so", via("192.0.2.1"), "10.0.0.1", 0, "10.0.0.1"],
  ["one proxy and a lie", via("192.0.2.1, 203.0.113.7"), "10.0.0.1", 1, "203.0.113.7"],
  ["two proxies", via("192.0.2.1,203.0.113.7:4000 , 10.0.0.2"), "10.0.0.1", 2, "203.0.113.7"],
  ["fewer proxies than said", via("[2001:db8::1]:443"), "10.0.0.1", 3, "2001:db8::"],
  ["a header", { "x-real-ip": "203.0.113.7" }, "10.0.0.1", " X-Real-IP ", "203.0.113.7"],
  ["a header with no address", via("unknown"), "10.0.0.1", 1, "10.0.0.1"],
])("the address of %s", (_, headers, peer, trustProxy, address) => {
  expect(sourceOf(new Headers(headers), peer, { trustProxy }).address).toBe(address);
});

test("an address that has used its share waits, and others do not, whatever the wall clock does", () => {
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  onTestFinished(() => vi.useRealTimers());
  const limiter = new Limiter({ maxRoomsPerMinute: 2 });
  const spend = (address, count = 1) => limiter.spend({ address, allowance: "joinedRooms", count });
  const tries = (address) => [1, 2, 3].map(() => spend(address));
  expect([tries("a"), tries("b")]).toEqual(Array(2).fill([true, true, false]));
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(spend("a", 0)).toBe(false);
  vi.advanceTimersByTime(30_001);
  expect([spend("a", 0), spend("a", 0), ...tries("a")]).toEqual([true, true, true, false, false]);
  spend("a", -1);
  expect(tries("a")).toEqual([true, false, false]);
  for (let i = 0; i < MAX_COUNTS; i++) spend(`${i}`);
  expect(tries("a")).toEqual([true, true, false]);
});
