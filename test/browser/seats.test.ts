// What people do with tabs, in real browsers.
import { build } from "esbuild";
import { Hono } from "hono";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { duel } from "./pages/seats.ts";

let server;
const logs = [];
beforeAll(async () => {
  const entryPoints = ["test/browser/pages/seats.ts"];
  const bundle = await build({ entryPoints, bundle: true, write: false, globalName: "seats" });
  const html = `<!doctype html><title>Seats</title><script src="/seats.js"></script>`;
  const pages = new Hono()
    .get("/", (c) => c.html(html))
    // As on a phone that opens http://192.168.1.5, which is no secure context.
    .get("/insecure", (c) => c.html(`${html}<script>delete Navigator.prototype.locks</script>`))
    .get("/seats.js", (c) => c.body(bundle.outputFiles[0].text));
  const log = (entry) => logs.push(entry);
  server = await serve(duel, {
    dataDir: false,
    port: 0,
    log,
    mount: (routes) => pages.route("/", routes),
  });
});
afterAll(() => server.close());

describe.each(["chromium", "firefox"])("in %s", (name) => {
  let browser;
  beforeAll(async () => {
    browser = await launch(name);
  });
  afterAll(() => browser.close());

  let rooms = 0;
  function newRoom(path = "/") {
    const roomId = `${name}-${++rooms}`;
    const status = async () => (await fetch(`${server.url}/rooms/${roomId}`)).json();
    return {
      roomId,
      players: async () => (await status()).players,
      async open() {
        const page = await browser.newPage();
        onTestFinished(() => page.isClosed() || page.close());
        await page.goto(server.url + path);
        return page;
      },
      /** Resolves to the player's id, or to the code of the refusal. */
      join: (page, options = {}) =>
        page.evaluate(
          (options) =>
            seats.join(options).then(
              (room) => Object.assign(window, { room }).room.playerId,
              (error) => error.code,
            ),
          { roomId, ...options },
        ),
    };
  }
  const withAndWithoutLocks = name === "chromium" ? ["/", "/insecure"] : ["/"];

  test.each(withAndWithoutLocks)("%s: a reload of a full game gets in at once", async (path) => {
    const { open, join, players } = newRoom(path);
    const [one, two] = [await open(), await open()];
    expect([await join(one), await join(two)]).toEqual([1, 2]);
    await two.reload();
    expect(await join(two, { data: { name: "New" } })).toBe(3);
    expect((await players()).map(({ data }) => data)).toEqual([{}, { name: "New" }]);

    // A program that keeps the key itself still has its seat.
    const resume = await two.evaluate(() => room.resumeKey);
    await two.reload();
    expect(await join(two, { resume })).toBe(3);
  });

  test.each(withAndWithoutLocks)(
    "%s: two tabs are two players, and each has its seat after a reload or a reopening",
    async (path) => {
      const { open, join, players } = newRoom(path);
      const resume = { resume: true };
      const [one, two] = [await open(), await open()];
      expect([await join(one, resume), await join(two, resume)]).toEqual([1, 2]);
      await Promise.all([one.reload(), two.reload()]);
      expect([await join(two, resume), await join(one, resume)]).toEqual([2, 1]);
      await two.close();
      await until(async () => !(await players())[1].connected);
      expect(await join(await open(), resume)).toBe(2);
      expect(await one.evaluate(() => room.status)).toBe("connected");
    },
  );

  test.each([true, false])(
    "a duplicate of a hidden tab gets a seat of its own, with resume %s",
    async (resume) => {
      const { open, join } = newRoom();
      const first = await open();
      expect(await join(first, { resume })).toBe(1);
      // A tab that is opened so starts with a copy of its opener's sessionStorage, as a duplicate does.
      const opened = new Promise((resolve) => first.once("popup", resolve));
      await first.evaluate(() => {
        Object.defineProperty(document, "hidden", { value: true });
        document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
        window.open("/");
      });
      const copy = await opened;
      onTestFinished(() => copy.close());
      await until(() => copy.evaluate(() => !!window.seats).catch(() => false));
      const key = await first.evaluate(() => room.resumeKey);
      expect(await copy.evaluate(() => JSON.stringify(sessionStorage))).toContain(key);
      expect(await join(copy, { resume })).toBe(2);
      expect(await first.evaluate(() => room.status)).toBe("connected");
    },
  );

  test("a join that is aborted and made again, as under StrictMode, is one join", async () => {
    const { open, roomId } = newRoom();
    const outcome = await (await open()).evaluate(async (roomId) => {
      const [first, second] = [new AbortController(), new AbortController()];
      const aborted = seats.join({ roomId, signal: first.signal }).catch((error) => error.code);
      first.abort();
      const room = await seats.join({ roomId: ` ${roomId.toUpperCase()}`, signal: second.signal });
      second.abort();
      return [await aborted, room.id, room.playerId, room.status];
    }, roomId);
    expect(outcome).toEqual(["aborted", roomId, 1, "connected"]);
    expect(logs.filter((it) => it.roomId === roomId && it.event === "joined")).toHaveLength(1);
  });
});
