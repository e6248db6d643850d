import { expect, test } from "vitest";
import { Outbox } from "../../src/hosts/process/outbox.ts";
import { OutputGate } from "../../src/server/runner/output-gate.ts";

function setUp() {
  const [outbox, gate, seen] = [new Outbox(), new OutputGate(() => {}), []];
  const socketOf = (name) => {
    const send = ([byte]) => seen.push(`${name} ${byte}`);
    return gate.wrap({ send, close: () => seen.push(`${name} closed`) }, outbox);
  };
  return { outbox, gate, seen, a: socketOf("a"), b: socketOf("b") };
}

test("messages that are held go out in order, and before their socket closes", () => {
  const { outbox, seen, a, b } = setUp();
  outbox.hold();
  a.send([1]);
  b.send([2]);
  a.send([3]);
  expect(seen).toEqual([]);
  a.close();
  b.send([4]);
  expect(seen).toEqual(["a 1", "b 2", "a 3", "a closed", "b 4"]);
});

test("a flush lets nothing out that waits for a write", async () => {
  const { outbox, gate, seen, a } = setUp();
  outbox.hold();
  a.send([1]);
  gate.follow(Promise.resolve(), true);
  a.send([2]);
  outbox.flush();
  expect(seen).toEqual(["a 1"]);
  await gate.settled();
  expect(seen).toEqual(["a 1", "a 2"]);
});
