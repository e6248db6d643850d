import { expect, test } from "vitest";
import { links } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

test.each([
  ["draws", (room) => room.view()],
  ["leaves", (room) => room.leave()],
])("an effect whose play handler %s is still confirmed", (_, act) =>
  play((world) => {
    const [tapper, watcher] = [seated(world), seated(world, { link: links.cable })];
    const confirmed = [];
    watcher.room.onEffect("tapped", {
      play() {
        act(watcher.room);
        return "sound";
      },
      confirm: (handle) => confirmed.push(handle),
    });
    // So that its timer is overdue when the frame comes.
    watcher.hide(1000);
    world.run(100);
    tapper.room.setInput({ tap: true });
    world.run(1000);
    expect(confirmed).toEqual(["sound"]);
  }),
);

test("a slow listener that draws does not let later frames overtake its own", () =>
  play((world) => {
    const spectator = seated(world, { spectate: true, link: { rttMs: 100, jitterMs: 80 } });
    const frames = [];
    const stop = spectator.room.on("confirmed", () => {
      spectator.jumpClock(20);
      spectator.room.view();
    });
    spectator.room.on("confirmed", ({ frame }) => frames.push(frame));
    world.run(200);
    stop();
    expect(frames.length).toBeGreaterThan(5);
    expect(frames).toEqual(frames.toSorted((a, b) => a - b));
  }));

test("a spectator who leaves from a listener hears of no more frames", () =>
  play(
    (world) => {
      const spectator = seated(world, { spectate: true });
      let heard = 0;
      spectator.freeze(500);
      spectator.room.on("confirmed", () => ++heard && spectator.room.leave());
      world.run(1000);
      expect(heard).toBe(1);
    },
    { room: { sendRateHz: 5 } },
  ));
