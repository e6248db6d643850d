// The replay viewer.
import { expect, test } from "vitest";
import { enter, open, quietRoom, server, textOf, WINDOW, waitFor } from "./support.ts";

test("the replay page plays a room's past, seeks and steps, and opens saved files", async () => {
  const live = await enter(await quietRoom("past"));
  await live.keyboard.down("d");
  await waitFor(live, () => room.confirmed.frame > 90);
  const { frame, x, link } = await live.evaluate(() => {
    const { frame, state } = room.confirmed;
    return { frame, x: state.ships.get(1).x, link: document.getElementById("replay").href };
  });
  await live.close();
  const page = await open(link);
  await waitFor(page, () => window.player?.frame > 5);
  await page.keyboard.press(" ");
  await page.$eval(
    "#position",
    (slider, value) => Object.assign(slider, { value }).dispatchEvent(new Event("input")),
    frame - 1,
  );
  await page.keyboard.press(".");
  await waitFor(page, (frame) => player.frame === frame, frame);
  expect(await page.evaluate(() => [player.paused, player.view().ships.get(1).x])).toEqual([
    true,
    x,
  ]);

  // The keys do their own job, once, whichever control was used last.
  const controls = () =>
    page.evaluate(() => [
      player.paused,
      player.speed,
      document.getElementById("sound").ariaPressed,
    ]);
  await page.$eval("#victory", (banner) => banner.removeAttribute("hidden"));
  await page.focus("#speed");
  await page.keyboard.press("ArrowLeft");
  await waitFor(page, () => player.frame === player.firstFrame);
  expect(await page.$eval("#victory", (banner) => banner.hidden)).toBe(true);
  for (const id of ["#sound", "#pause", "#position", "#speed"]) {
    await page.focus(id);
    await page.keyboard.press(" ");
    expect(await controls(), id).toEqual([false, 1, "true"]);
    await page.keyboard.press(",");
    expect(await controls(), id).toEqual([true, 1, "true"]);
  }
  const bar = await page.$eval("#position", (it) => [it.offsetWidth, it.offsetHeight]);
  expect(bar).toEqual([WINDOW.width - 32, 44]);
  const buttons = await page.$$eval("#pause, #save", (all) =>
    all.map((it) => it.checkVisibility()),
  );
  expect(buttons).toEqual([true, true]);

  const picker = await page.$("#file");
  await picker.uploadFile("test/replay/golden/slab.replay");
  expect(await textOf(page, "#caption")).toMatch(/of the game "golden-slab"/);
  await page.keyboard.press(" ");
  expect(await controls()).toEqual([false, 1, "true"]);
  await picker.uploadFile("test/replay/golden/arena.replay");
  await waitFor(page, () => document.getElementById("scores").textContent.includes("Ace"));
  expect(await textOf(await open(`${server.url}/replay.html?room=never`), "#notice p")).toMatch(
    /no match "never"/,
  );
});
