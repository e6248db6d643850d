// The pages of docs/portals.md, built for production, in the frames of mock portals.
import { join } from "node:path";
import { rollroom } from "rollroom/vite";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../docs/blocks.ts";
import { PORTALS, serveRecipes, writeRecipes } from "../docs/portals/recipes.ts";
import { discordInstance, itchKey } from "../docs/portals/services.ts";
import { startSites } from "../docs/portals/sites.ts";
import { launch } from "../support/browsers.ts";
import { scratchFolder, until } from "../support/processes.ts";

const SDK = '<script src="https://sdk.crazygames.com/crazygames-sdk-v3.js"></script>';

/** What a game adds to a recipe. */
const mainOf = (portal) => `
  import { axis, bindControls, gamepad, key } from "rollroom/controls";
  import { join } from "../${portal}-page.ts";
  import game from "../game.ts";
  window.play = async (invitation) => {
    window.room = await join(invitation);
    bindControls(game, room, { y: [axis(key("up"), key("down")), gamepad().leftStick.y] });
    return room.id;
  };
  window.CrazyGames?.SDK.game.addJoinRoomListener((invitation) => {
    room.leave();
    return play(invitation);
  });`;

/** The browser's setting that blocks a site's data, for one of itch.io's hosts. */
const BLOCKED = { "https://html.itch.zone:443,*": { setting: 2 } };
const PREFERENCES = { profile: { content_settings: { exceptions: { cookies: BLOCKED } } } };

const folder = scratchFolder();
const built = join(folder.path, "dist");
let servers, sites, browser;

async function buildPage(portal) {
  const html = `${portal === "crazygames" ? SDK : ""}<script type="module" src="/main.ts"></script>`;
  const root = join(folder.path, portal);
  writeFiles(root, [
    ["index.html", `<!doctype html>${html}<canvas></canvas>`],
    ["main.ts", mainOf(portal)],
  ]);
  const options = { configFile: false, logLevel: "error", plugins: [rollroom()] };
  await build({ ...options, root, base: "./", build: { outDir: join(built, portal) } });
}

async function startBrowser() {
  sites = await startSites(built, (portal) => servers.urlOf(portal));
  const profile = join(folder.path, "profile");
  writeFiles(profile, [["Default/Preferences", JSON.stringify(PREFERENCES)]]);
  browser = await launch("chromium", { flags: [...sites.flags, `--user-data-dir=${profile}`] });
}

beforeAll(async () => {
  writeRecipes(folder.path);
  [servers] = await Promise.all([
    serveRecipes(folder.path),
    startBrowser(),
    ...PORTALS.map(buildPage),
  ]);
});
afterAll(async () => {
  await browser?.close();
  sites?.close();
  await servers?.close();
  folder.remove();
});

/** Opens a portal's page. `run` runs a function in the game's frame. */
async function visit(url, itch?) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.evaluateOnNewDocument(() => {
    window.blocked = [];
    addEventListener("securitypolicyviolation", ({ blockedURI }) => blocked.push(blockedURI));
  });
  if (itch) await page.evaluateOnNewDocument((Itch) => void Object.assign(window, { Itch }), itch);
  const run = async (code, ...args) =>
    page
      .mainFrame()
      .childFrames()[0]
      .evaluate(code, ...args);
  async function load() {
    await page.goto(url);
    await until(() => run(() => "play" in window));
  }
  await load();
  const play = (invitation?) =>
    run((invitation) => play(invitation).catch((it) => it.code ?? it.message), invitation);
  const names = () => run(() => [...room.confirmed.state.players.values()].map((it) => it.name));
  return { page, run, load, play, names, seat: () => run(() => room.playerId) };
}

/** The key moves the player and does not scroll the portal's page. */
async function expectKeysWork({ page, run }) {
  await page.click("iframe");
  await page.keyboard.down("ArrowDown");
  await until(() => run(() => room.confirmed.state.players.get(room.playerId).y > 40));
  await page.keyboard.up("ArrowDown");
  expect(await page.evaluate(() => scrollY)).toBe(0);
  expect(await run(() => room.stats.desyncs)).toBe(0);
}

async function expectReconnects({ run, seat }) {
  const before = await seat();
  sites.cut();
  await until(() => run(() => room.stats.reconnects > 0 && room.status === "connected"));
  expect(await seat()).toBe(before);
}

test("itch.io: a guest and a user meet by a typed code, and a reload keeps the guest's seat", async () => {
  sites.serving = "itch";
  const ada = await visit("https://maker.itch.io/", { env: { ITCHIO_API_KEY: itchKey("Ada") } });
  const code = await ada.play();
  const guest = await visit("https://maker.itch.io/");
  expect(await guest.play(` ${code.toUpperCase()} `)).toBe(code);
  expect(await guest.names()).toEqual(["Ada", "Guest"]);
  await expectKeysWork(guest);
  await guest.load();
  expect([await guest.play(code), await guest.seat()]).toEqual([code, 2]);
});

test("itch.io: with storage blocked a guest plays, and gets a new seat after a reload", async () => {
  sites.serving = "itch";
  const guest = await visit("https://isolated.itch.io/");
  await expect(guest.run(() => sessionStorage.length)).rejects.toThrow(/denied/);
  const code = await guest.play();
  await expectReconnects(guest);
  await guest.load();
  expect([await guest.play(code), await guest.seat()]).toEqual([code, 2]);
});

test("a copy of the upload on another site is refused, and told why", async () => {
  sites.serving = "itch";
  const copy = await visit("https://copier.example.org/");
  expect([await copy.play(), await copy.play("K7M2XD")]).toEqual(Array(2).fill("origin_refused"));
});

test("CrazyGames: a link and an invitation in play both lead to the room, which is reported", async () => {
  sites.serving = "crazygames";
  const ada = await visit("https://www.crazygames.com/?user=Ada");
  const code = await ada.play();
  const report = (isJoinable) => ({ roomId: code, isJoinable, inviteParams: { code } });
  const reports = (count) => until(() => ada.run((n) => reports.length >= n && reports, count));
  expect(await reports(1)).toEqual([report(true)]);

  const guest = await visit(await ada.run(() => CrazyGames.SDK.game.inviteLink({ code: room.id })));
  expect([await guest.play(), await guest.names()]).toEqual([code, ["Ada", "Guest"]]);
  expect(await reports(2)).toEqual([report(true), report(false)]);

  await guest.run(() => room.leave());
  const next = await guest.play({});
  await reports(3);
  expect(await ada.run((code) => acceptInvitation({ code }), next)).toBe(next);
  expect(await ada.names()).toEqual(["Guest", "Ada"]);
  expect((await reports(5)).slice(2)).toMatchObject([report(true), "left", { roomId: next }]);
});

test("Discord: an instance's users share a room behind the proxy, and no one else gets in", async () => {
  sites.serving = "discord";
  const instance = discordInstance("Ada", "Bo");
  const open = (user) =>
    visit(`https://discord.com/?user=${user}&instance_id=${instance}&frame_id=1&platform=desktop`);
  const [ada, cy, bo] = [await open("Ada"), await open("Cy"), await open("Bo")];
  expect(await cy.play()).toBe("You are not in this Activity.");
  expect([await ada.play(), await bo.play()]).toEqual([instance, instance]);
  expect(await bo.names()).toEqual(["Ada", "Bo"]);
  await expectKeysWork(bo);
  await expectReconnects(bo);
  // The policy is in force, and has stopped nothing else.
  await bo.run(() => fetch("https://game.example.com/health").catch(() => {}));
  const stopped = await until(() => bo.run(() => blocked.length && blocked));
  expect(stopped).toEqual(["https://game.example.com/health"]);
});
