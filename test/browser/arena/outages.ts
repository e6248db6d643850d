// A lost connection, and a deploy.
import { expect, test } from "vitest";
import game from "../../../examples/arena/game.ts";
import { freePort, until } from "../../support/processes.ts";
import { connected, enter, open, ownServer, shipOn, shown, textOf } from "./support.ts";

test("a rename during an outage takes effect after it, and a spectator is told why there is nothing to see", async () => {
  const own = await ownServer({ maxSpectators: 0 });
  const page = await open(`${own.url}/?room=nowhere&spectate`);
  expect(await textOf(page, "#notice h2")).toBe("There is no such match");
  await page.evaluateOnNewDocument(() => {
    window.WebSocket = class extends window.WebSocket {
      constructor(url) {
        super(window.isDown ? url.replace("/socket", "/nothing") : url);
        window.socket = this;
      }
    };
  });
  await page.goto(`${own.url}/?room=outage`, { timeout: 0 });
  await connected(page);
  await page.evaluate(() => Object.assign(window, { isDown: true }).socket.close());
  await shown(page, "#banner");
  await page.click("#name", { count: 3 });
  await page.keyboard.type("Lazarus\n");
  expect(await textOf(page, "#caption")).toMatch(/once you are back/);
  await page.evaluate(() => Object.assign(window, { isDown: false }) && null);
  await until(async () => (await shipOn(page, 1)).name === "Lazarus");

  await page.goto(`${own.url}/?room=outage&spectate`, { timeout: 0 });
  expect(await textOf(page, "#notice h2")).toBe("Too many are watching");
});

test("a banner shows while the server is down, and a new version reloads the page once", async () => {
  const options = { port: await freePort() };
  const old = await ownServer(options);
  const page = await enter(`${old.url}/?room=old`);
  expect(await page.$eval("#banner", (banner) => banner.hidden)).toBe(true);
  await old.close();
  expect(await textOf(page, "#banner")).toBe("Reconnecting…");

  // The page that it serves is still the old one, as a stale cache's would be.
  const reloaded = page.waitForNavigation({ timeout: 0 });
  await ownServer(options, { ...game, version: game.version + 1 });
  await reloaded;
  expect(await textOf(page, "#notice h2")).toBe("The game was updated");
  expect(await page.evaluate(() => performance.getEntriesByType("navigation")[0].type)).toBe(
    "reload",
  );
});
