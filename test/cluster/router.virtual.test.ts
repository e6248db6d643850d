import { expect, onTestFinished, test, vi } from "vitest";
import { OutOfReach } from "../../src/hosts/postgres/probes.ts";
import { Router } from "../../src/hosts/postgres/router.ts";

/** A hundred sockets on their way to the rooms of an owner that takes no connection. */
function waitingForDeadOwner() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const world = { ownerId: "dead", isBack: false, finds: 0, abandoned: new Set(), outcomes: [] };
  const find = async () => {
    world.finds++;
    return { owner: { id: world.ownerId } };
  };
  const router = new Router({ find }, { profile: { id: "me" } }, { find() {} }, 3000);
  for (let i = 0; i < 100; i++) {
    const errand = {
      target: { kind: "room", id: `room-${i}` },
      there: ({ id }) => (id !== "dead" || world.isBack ? id : Promise.reject(new OutOfReach())),
      isAbandoned: () => world.abandoned.has(i),
    };
    router
      .deliver(errand)
      .catch(({ code }) => code)
      .then((outcome) => world.outcomes.push(outcome));
  }
  return world;
}

test.each([
  ["has been replaced", { ownerId: "next" }, "next"],
  ["answers again", { isBack: true }, "dead"],
])("players wait cheaply for an owner, and go on once it %s", async (_, change, reached) => {
  const world = waitingForDeadOwner();
  await vi.advanceTimersByTimeAsync(3000);
  expect(world.finds).toBeLessThan(250);
  Object.assign(world, change);
  await vi.advanceTimersByTimeAsync(150);
  expect(world.outcomes).toEqual(Array(100).fill(reached));
});

test("a player who gives up strands no other, and none waits past the lease and its spare", async () => {
  const world = waitingForDeadOwner();
  await vi.advanceTimersByTimeAsync(1000);
  world.abandoned.add(0);
  await vi.advanceTimersByTimeAsync(3900);
  expect(world.outcomes).toEqual(["restarting"]);
  await vi.advanceTimersByTimeAsync(300);
  expect(world.outcomes).toEqual(Array(100).fill("restarting"));
});
