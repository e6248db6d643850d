// A new user's first hour, from the README's lines on. These tests need an npm registry.
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { joinRoom } from "rollroom/client";
import { afterAll, beforeAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import game from "../../starter/common/src/game.ts";
import { blocksOf } from "../docs/blocks.ts";
import { launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { edit, openTab, serving, shell } from "../support/project.ts";

const HOSTS = ["cloudflare", "bun", "deno"];
const DEV = "npm run dev -- --port $PORT";

const root = mkdtempSync(join(tmpdir(), "rollroom-starter-"));
const folderOf = (host) => join(root, host, "my game");
const installed = folderOf("cloudflare");
/** Every other project needs only some of the same packages. */
const install = (folder) =>
  symlinkSync(join(installed, "node_modules"), join(folder, "node_modules"));

let browser;
beforeAll(async () => {
  const { code } = blocksOf("README.md").find((it) => it.code.includes("npm run new"));
  // All but the last step, which each host's tests take.
  const [setUp, rest] = code
    .replaceAll("../my-game", `'${relative(".", installed)}'`)
    .split(" && npm run dev");
  expect(rest).toBe("\n");
  await shell(".", setUp);
  for (const host of ["bun", "deno"]) {
    await shell(installed, `npx --no rollroom init '${folderOf(host)}' --host ${host}`);
    install(folderOf(host));
  }
  browser = await launch("chromium");
}, 400_000);
afterAll(async () => {
  await browser?.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

/** Runs in the page. It loses the race between Vite's socket and its modules, as a second window does. */
function connectToViteLate() {
  const Native = WebSocket;
  window.WebSocket = new Proxy(Native, {
    construct(_, args) {
      if (args[1] !== "vite-hmr") return new Native(...args);
      const late = Object.assign(new EventTarget(), { OPEN: 1, readyState: 0 });
      addEventListener("load", () => {
        const socket = new Native(...args);
        late.send = (text) => socket.send(text);
        for (const type of ["open", "message"]) {
          socket.addEventListener(type, ({ data }) => {
            late.readyState = socket.readyState;
            late.dispatchEvent(new MessageEvent(type, { data }));
          });
        }
      });
      return late;
    },
  });
}

test("the starter's test, check and deploy pass", { timeout: 300_000 }, async () => {
  const lines = ["npm test", "npm run check -- --engines workerd", "npm run deploy -- --dry-run"];
  expect(await Promise.all(lines.map((line) => shell(installed, line)))).toEqual(
    ["2 passed", "No fault", "ROOMS"].map((words) => expect.stringContaining(words)),
  );
  const built = JSON.parse(readFileSync(join(installed, "dist/my_game/wrangler.json")));
  expect(built.assets.directory).toBe("../client");
  expect(built.observability).toEqual({ enabled: true, logs: { invocation_logs: false } });
});

test("a game that fails its check is not deployed", async () => {
  const { undo } = edit(installed, "src/game.ts", "player.score++", "player.score = Date.now()");
  onTestFinished(undo);
  await expect(shell(installed, "npm run deploy -- --dry-run")).rejects.toThrow("[clock]");
});

test.concurrent.for(["bun", "deno"])(
  "the command of the Dockerfile for %s serves the build",
  async (host, { expect, onTestFinished }) => {
    const dockerfile = readFileSync(join(folderOf(host), "Dockerfile"), "utf8");
    const command = JSON.parse(/^CMD (.*)/m.exec(dockerfile)[1]).join(" ");
    const server = await serving(folderOf(host), `npm run build && exec ${command}`);
    onTestFinished(async () => {
      await server.stop();
      rmSync(join(folderOf(host), "data"), { recursive: true });
    });
    const tab = await openTab(browser, server.url);
    onTestFinished(() => tab.page.close());
    await tab.seated();
    expect(await (await fetch(server.url)).text()).not.toMatch(/@vite|@rollroom/);
  },
);

describe.each(HOSTS)("under npm run dev on %s", { timeout: 200_000 }, (host) => {
  const folder = folderOf(host);
  const serverFile = host === "cloudflare" ? "src/worker.ts" : "src/server.ts";
  let dev;
  let tab;
  beforeAll(async () => {
    dev = await serving(folder, DEV);
    tab = await openTab(browser, dev.url);
    await tab.seated();
  });
  afterAll(async () => {
    await tab?.page.close();
    await dev?.stop();
  });

  function save(path, from, to) {
    onTestFailed(() => console.log(dev.log()));
    return edit(folder, path, from, to);
  }
  const roomId = () => new URL(tab.page.url()).searchParams.get("room") ?? "lobby";
  const status = async () => (await fetch(`${dev.url}/rooms/${roomId()}`)).json();
  async function mend({ undo }) {
    await tab.reloadsAfter(undo);
    expect([await tab.notice(), await tab.overlay()]).toEqual([
      'Player 1 in room "lobby"',
      undefined,
    ]);
  }

  test.each([
    ["does not compile", "SPEED = 240", "SPEED = 120 +", "Unexpected token"],
    ["throws as it loads", "y: input.axis()", "y: input.pressed()", "pressed is not a function"],
  ])("a game that %s is shown, and the old build runs on", async (_, from, to, message) => {
    const mistake = save("src/game.ts", from, to);
    const shown = await until(tab.overlay);
    expect(shown).toContain(message);
    expect(shown).toContain(`src/game.ts:${mistake.line}:`);

    await tab.reloadsAfter(() => tab.page.reload());
    expect(await until(tab.overlay)).toBe(shown);
    const { frame } = await status();
    await until(async () => (await status()).frame > frame);
    await mend(mistake);
  });

  test.each([
    ["at the top of the page", "src/page.ts", "canvas.getContext", "canvs.getContext"],
    ["in draw", "src/page.ts", "pen.clearRect", "canvs.clearRect"],
    ["in the server's file", serverFile, "5 * 60_000", "canvs"],
  ])("a throw %s is shown, and the next save recovers", async (_, path, from, to) => {
    const mistake = save(path, from, to);
    const shown = await until(tab.overlay);
    expect(shown).toContain("canvs is not defined");
    expect(shown).toContain(path === "src/worker.ts" ? "The worker" : `${path}:${mistake.line}:`);
    await mend(mistake);
  });

  test("a throw in step is shown, and the next save takes the match on", async () => {
    const mistake = await tab.reloadsAfter(() =>
      save("src/game.ts", "if (!player)", "if (input.x && canvs)"),
    );
    await tab.page.keyboard.down("d");
    const shown = await until(tab.overlay);
    await tab.page.keyboard.up("d");
    expect(shown).toContain("canvs is not defined");
    await mend(mistake);
  });

  test("a page that does not compile is shown in every window, also after a reload", async () => {
    const context = await browser.createBrowserContext();
    onTestFinished(() => context.close());
    const other = await openTab(context, `${dev.url}/?room=other`);
    const shows = (window, words) => until(async () => (await window.overlay())?.includes(words));
    // Vite by itself tells only the pages whose sockets are open as the module fails.
    await other.page.evaluateOnNewDocument(connectToViteLate);
    const mistake = save("src/page.ts", "const canvas =", "const canvas = =");
    for (const window of [tab, other]) await shows(window, `src/page.ts:${mistake.line}:`);
    mistake.undo();
    const missing = save("src/page.ts", "./game.ts", "./gaem.ts");
    for (const window of [tab, other]) await shows(window, 'Failed to resolve import "./gaem.ts"');
    await other.page.reload();
    await shows(other, 'Failed to resolve import "./gaem.ts"');
    missing.undo();
    for (const window of [tab, other]) {
      await window.seated();
      expect(await window.overlay()).toBeUndefined();
    }
  });

  test("an endless loop in step is shown, and the next save takes the match on", async () => {
    const mistake = await tab.reloadsAfter(() =>
      save("src/game.ts", "if (!player) continue;", "while (input.x) player.score += 0;"),
    );
    const { frame } = await status();
    await tab.page.keyboard.down("d");
    const words = host === "cloudflare" ? /game_error.*seems endless/s : /has stopped answering/;
    await until(() => words.test(dev.log()));
    const shown = await until(tab.overlay);
    await tab.page.keyboard.up("d");
    expect(shown).toContain("endless");
    await until(async () => (await tab.overlay())?.includes(`src/game.ts:${mistake.line}:`));
    await mend(mistake);
    await until(async () => (await status()).frame > frame);
  });

  test("a point is kept through a new SPEED, at which the match goes on", async () => {
    const rival = await joinRoom(game, { url: dev.url, roomId: "lobby", WebSocket });
    const me = (room) => room.confirmed.state.players.get(rival.playerId);
    const chasing = rival.on("confirmed", () => {
      const { players, coin } = rival.predicted.state;
      const { x, y } = players.get(rival.playerId);
      rival.setInput({ x: (coin.x - x) / 40, y: (coin.y - y) / 40 });
    });
    await until(() => me(rival)?.score);
    chasing();
    const { score } = me(rival);
    const resets = [];
    rival.on("reset", ({ frame }) => resets.push(frame));
    onTestFinished(() => rival.leave());
    const { frame } = rival.confirmed;
    rival.setInput({ x: 0, y: 0 });

    await tab.reloadsAfter(() => save("src/game.ts", "SPEED = 240", "SPEED = 0"));
    await until(() => resets.length);
    expect(resets[0]).toBeGreaterThanOrEqual(frame);
    expect(me(rival).score).toBeGreaterThanOrEqual(score);
    // The rival still has the old rules, and so disagrees with a room that has the new.
    rival.setInput({ x: me(rival).x < 300 ? 1 : -1 });
    await until(() => rival.stats.desyncs);
  });

  test("a change of index.html reloads the page, and leaves the room alone", async () => {
    const { epoch } = await status();
    await tab.reloadsAfter(() => save("index.html", "Take the coin", "Grab the coin"));
    expect((await status()).epoch).toBe(epoch);
    expect(await tab.read(() => document.body.textContent)).toContain("Grab the coin");
  });

  test("a change of the configuration restarts Vite, and the page has its seat again", async () => {
    await tab.reloadsAfter(() => save("vite.config.ts", "port: 8787", "port: 8788"));
    expect(await tab.notice()).toBe('Player 1 in room "lobby"');
  });

  test("a NaN is named, also once the game is mended, and a fresh room is offered", async () => {
    const notice = () =>
      tab.read(() => document.querySelector("rollroom-notice")?.shadowRoot.lastChild.textContent);
    const mistake = await tab.reloadsAfter(() => save("src/game.ts", "ctx.dt", "ctx.deltaTime"));
    expect(await until(notice)).toContain("state.players.get(1).x is NaN");
    await mend(mistake);
    expect(await until(notice)).toContain("state.players.get(1).x is NaN");
    // It may be what makes the game throw, so it outlasts the room.
    const { undo } = await tab.reloadsAfter(() =>
      save("src/game.ts", "if (!player)", "if (input.x && canvs)"),
    );
    await tab.page.keyboard.down("d");
    await until(async () => (await tab.notice())?.includes("The game threw"));
    await tab.page.keyboard.up("d");
    await tab.reloadsAfter(() => tab.page.click("rollroom-notice >>> a"));
    await tab.reloadsAfter(undo);
    expect([await tab.notice(), await notice()]).toEqual(['Player 1 in room "lobby-2"', undefined]);
  });

  test("a page that was sent away as idle offers to rejoin, and has its seat again", async () => {
    const isIdle = async () =>
      (await tab.notice()) === "No one is playing, so the room has stopped.";
    const seats = async () => (await status()).players.map(({ id }) => id);
    save(serverFile, "5 * 60_000", "1000");
    await until(isIdle);
    const { frame } = await status();
    const before = await seats();
    await tab.page.click("button");
    await until(async () => (await status()).frame > frame && isIdle());
    expect(await seats()).toEqual(before);
  });

  test("the stored rooms are not served, and Ctrl-C leaves nothing running", async () => {
    const stored = (await shell(folder, "find . -name '*.sqlite' | head -1")).trim();
    expect((await fetch(new URL(stored, dev.url))).status).toBe(403);
    await dev.stop("SIGINT");
    await expect(fetch(dev.url)).rejects.toThrow();
  });
});
