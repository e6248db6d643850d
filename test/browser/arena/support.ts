import { serve } from "rollroom/node";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import game from "../../../examples/arena/game.ts";
import { launch, newPage } from "../../support/browsers.ts";
import { until } from "../../support/processes.ts";
import { startWorkerd } from "../../support/workerd.ts";

export const PUBLIC = "examples/arena/public";
/** Small, since there is no GPU to draw with. */
export const WINDOW = { width: 480, height: 400 };
export const PHONE = { width: 320, height: 560, isMobile: true, hasTouch: true };
export const HINT_SECRET = "open sesame";

export let server;
let chromium;
export const cleanups = [];
const errors = [];

beforeAll(async () => {
  server = await startWorkerd("examples/arena/worker.ts", {
    assets: PUBLIC,
    bindings: { HINT_SECRET },
  });
  chromium = await launch("chromium");
});
afterAll(() => Promise.all([chromium?.close(), server?.close()]));
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  expect(errors.splice(0)).toEqual([]);
});

export const waitFor = (page, condition, ...args) =>
  page.waitForFunction(condition, { polling: 30, timeout: 0 }, ...args);
export const connected = (page) => waitFor(page, () => window.room?.status === "connected");
export const shown = (page, selector) =>
  page.waitForSelector(selector, { visible: true, timeout: 0 });
export const textOf = async (page, selector) =>
  (await shown(page, selector)).evaluate((e) => e.textContent);

/**
 * Each in a window of its own, as a tab in the background draws nothing. It shares the storage of the
 * page that it is `beside`, as a second tab does.
 */
export async function open(url, { browser = chromium, viewport = WINDOW, beside } = {}) {
  const context = beside?.browserContext() ?? (await browser.createBrowserContext());
  if (!beside) cleanups.push(() => context.close());
  const page = await newPage(context, beside && { type: "window" });
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => /Security.Policy/.test(line.text()) && errors.push(line.text()));
  await page.setViewport(viewport);
  await page.goto(url, { timeout: 0 });
  return page;
}

export async function enter(url, options) {
  const page = await open(url, options);
  await connected(page);
  return page;
}

/** With no bots, a ship does only what its player does. */
export async function quietRoom(id, rules = {}) {
  const body = JSON.stringify({ id, payload: { bots: [], ...rules } });
  const headers = { "content-type": "application/json" };
  expect((await fetch(`${server.url}/rooms`, { method: "POST", headers, body })).ok).toBe(true);
  return `${server.url}/?room=${id}`;
}

/** Presses what leads to another page: into a match, unless `joins` is false. */
export async function follow(page, selector, joins = true) {
  await shown(page, selector);
  await Promise.all([page.waitForNavigation({ timeout: 0 }), page.click(selector)]);
  if (joins) await connected(page);
}

export const roomIdOn = (page) => page.evaluate(() => room.id);
export const shipOn = (page, id) => page.evaluate((id) => room.confirmed.state.ships.get(id), id);

export const shows = (page, selector, text) =>
  until(async () => (await textOf(page, selector)) === text, `${selector} to show "${text}"`);

/** For a test that needs other options than the arena's own, or stops its server. */
export async function ownServer(options, served = game) {
  const own = await serve(served, {
    dataDir: false,
    port: 0,
    publicDir: PUBLIC,
    log() {},
    ...options,
  });
  cleanups.push(() => own.close());
  return own;
}
