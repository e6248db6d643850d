import { build } from "esbuild";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { launch } from "../support/browsers.ts";

describe.each(["chromium", "firefox"])("controls in %s", (name) => {
  let script;
  let browser;
  let page;

  beforeAll(async () => {
    const entryPoints = ["test/browser/pages/controls.ts"];
    script = (await build({ entryPoints, bundle: true, write: false })).outputFiles[0].text;
    browser = await launch(name);
  });
  afterAll(() => browser?.close());
  beforeEach(async () => {
    page = await browser.newPage();
    await page.evaluate(script);
  });
  afterEach(() => page?.close());

  /** What a field has been set to, in order, once it is no longer at rest. */
  async function valuesOf(field) {
    const values = await page.evaluate(
      (field) => calls.flatMap((call) => call[field] ?? []),
      field,
    );
    return values.slice(+!values[0]);
  }
  const settled = (field) => expect.poll(() => valuesOf(field), { timeout: 60_000 });

  test("keys hold an axis, tap a button, and press once however long they repeat", async () => {
    await page.keyboard.down("d");
    await page.keyboard.down("a");
    await page.keyboard.up("d");
    await page.keyboard.up("a");
    await page.keyboard.press("f");
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down(" ");
    await page.keyboard.up(" ");
    await settled("x").toEqual([1, 0, -1, 0]);
    await settled("fire").toEqual([true, false]);
    await settled("jump").toEqual([true]);
  });

  test("typing is not playing, and a key that was down before still comes up", async () => {
    await page.keyboard.down("d");
    await page.focus("#text");
    await page.keyboard.up("d");
    await page.keyboard.type("a fad");
    await page.focus("#host >>> textarea");
    await page.keyboard.type("fa");
    expect(await page.$eval("#text", (text) => text.value)).toBe("a fad");
    expect(await page.$eval("#host >>> textarea", (text) => text.value)).toBe("fa");
    expect(await valuesOf("x")).toEqual([1, 0]);
    expect(await valuesOf("fire")).toEqual([]);
  });

  test("a bound key does not click a button again that the mouse left the focus on", async () => {
    await page.mouse.click(420, 320);
    await page.keyboard.press(" ");
    await page.keyboard.press("f");
    await settled("fire").toEqual([true, false]);
    expect([await valuesOf("jump"), await valuesOf("menu")]).toEqual([[true], [true]]);
  });

  test("a button that was reached with Tab takes Space, though it was once clicked", async () => {
    await page.mouse.click(420, 320);
    for (const key of ["Tab", "ArrowRight"]) await page.keyboard.press(key);
    await page.keyboard.down("Shift");
    await page.keyboard.press("Tab");
    await page.keyboard.up("Shift");
    await page.keyboard.press(" ");
    await settled("menu").toEqual([true, true]);
    expect(await valuesOf("jump")).toEqual([]);
  });

  test("a slider and a checkbox take the keys that they use, until a click on the canvas", async () => {
    for (const [id, key] of [
      ["#dial", "ArrowLeft"],
      ["#hints", " "],
      ["#zoom", "ArrowRight"],
    ]) {
      await page.focus(id);
      await page.keyboard.press(key);
    }
    await page.keyboard.press("f");
    await page.mouse.click(520, 320);
    await page.keyboard.press("ArrowRight");
    await settled("x").toEqual([1, 0]);
    expect(await page.evaluate(() => [zoom.value, hints.checked])).toEqual(["51", true]);
    expect([await valuesOf("jump"), await valuesOf("fire")]).toEqual([[], [true, false]]);
  });

  test("a modal dialog takes every key, and gives them back when it closes", async () => {
    await page.$eval("dialog", (dialog) => dialog.showModal());
    await page.focus("#volume");
    await page.keyboard.press("ArrowRight");
    await page.focus("#mute");
    for (const key of [" ", "a", "ArrowLeft", "Escape"]) await page.keyboard.press(key);
    await page.waitForSelector("dialog:not([open])");
    await page.keyboard.press("d");
    await settled("x").toEqual([1, 0]);
    expect(await page.evaluate(() => [volume.value, mute.checked])).toEqual(["51", true]);
    expect(await valuesOf("jump")).toEqual([]);
  });

  test("losing the focus lets go of keys and buttons", async () => {
    await page.mouse.move(50, 50);
    await page.mouse.down();
    await page.keyboard.down("d");
    await page.$eval("#elsewhere", (frame) => frame.contentWindow.focus());
    await settled("x").toEqual([1, 0]);
    await settled("fire").toEqual([true, false]);
  });

  test("a context menu lets go of a key, and a bound right button does not", async () => {
    await page.keyboard.down("d");
    await page.mouse.click(50, 50, { button: "right" });
    await page.keyboard.press("f");
    await settled("fire").toEqual([true, false]);
    expect(await valuesOf("x")).toEqual([1]);
    await page.mouse.click(600, 500, { button: "right" });
    await settled("x").toEqual([1, 0]);
  });

  test("a click on an engine's canvas brings the keys into an iframe, and out of a field", async () => {
    const frame = await (await page.$("#elsewhere")).contentFrame();
    await page.$eval("#elsewhere", ({ style }) => {
      style.cssText =
        "position: fixed; z-index: 1; inset: 0; width: 700px; height: 500px; border: 0";
    });
    await frame.evaluate(script);
    const heard = () => frame.evaluate(() => calls.filter((call) => call.fire).length);
    await page.focus("#text");
    await page.mouse.click(520, 320);
    await page.keyboard.press("f");
    await expect.poll(heard, { timeout: 20_000 }).toBe(1);
    await frame.focus("#text");
    await page.mouse.click(520, 320);
    await page.keyboard.press("f");
    await expect.poll(heard, { timeout: 20_000 }).toBe(2);
  });

  test("the mouse aims, turns, chords its buttons, and is released outside", async () => {
    await page.mouse.move(70, 150);
    await page.mouse.move(100, 150);
    await page.mouse.down();
    await page.mouse.down({ button: "right" });
    await page.mouse.up({ button: "right" });
    expect((await valuesOf("aim")).at(-1)).toBeCloseTo(Math.PI / 2);
    expect((await valuesOf("turn")).at(-1)).toBe(30);
    await page.mouse.move(600, 100);
    await page.mouse.up();
    await settled("fire").toEqual([true, false]);
    await settled("jump").toEqual([true]);
    expect((await valuesOf("aim")).at(-1)).toBe(0);
  });

  test("one finger works a stick while another taps a button", async () => {
    const knob = () =>
      page.$eval("#stick", (it) => "held" in it.dataset && it.style.getPropertyValue("--stick-y"));
    const thumb = await page.touchscreen.touchStart(300, 50);
    await thumb.move(325, 50);
    await settled("x").toEqual([0.5]);
    await page.touchscreen.tap(450, 50);
    await settled("jump").toEqual([true]);
    await thumb.move(300, 280);
    await settled("y").toEqual([1]);
    expect(await knob()).toBe("50px");
    await thumb.end();
    await settled("y").toEqual([1, 0]);
    expect(await knob()).toBe(false);
    expect(await valuesOf("fire")).toEqual([]);
  });
});
