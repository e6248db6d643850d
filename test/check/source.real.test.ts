import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { checkSource } from "../../src/cli/check/source/check-source.ts";
import { BARRED_ENTRY_POINTS } from "../../src/cli/check/source/rules/outside.ts";
import { gameSource, project } from "../support/cli.ts";

async function faultsIn(top, step = "", more = "") {
  const { findings } = await checkSource(project({ "game.ts": gameSource({ top, step, more }) }));
  return [...new Set(findings.map(({ rule, line }) => `${rule} ${line}`))];
}

// Each case is: the line of the fault, the top of the module, the step, and more of the definition.
const FAULTS = {
  network: [
    [6, "", 'fetch("/score");'],
    [6, "", 'globalThis.fetch("/score");'],
    [2, 'const socket = new WebSocket("ws://localhost");'],
    [6, 'import { get } from "node:https";', 'get("/");'],
  ],
  storage: [
    [6, "", "state.n = +localStorage.best;"],
    [6, 'import * as fs from "fs";', 'state.n = fs.statSync("a").size;'],
    [7, "let best;", "state.n = best;", "async load() { best = localStorage.best; }"],
  ],
  timer: [
    [6, "", "setTimeout(() => state.n++, 100);"],
    [6, "", "queueMicrotask(() => state.n++);"],
  ],
  async: [
    [2, "async function think(state) { await 0; state.n++; }", "think(state);"],
    [6, "", "Promise.resolve().then(() => state.n++);"],
    [6, 'import { ask } from "some-package";', "ask().then((n) => { state.n = n; });"],
  ],
  clock: [
    [6, "", "state.n = Date.now();"],
    [6, "", "state.n = +new Date();"],
    [6, "", 'state.n = globalThis["performance"].now();'],
    [2, "const { now } = Date;", "state.n = now();"],
    [2, "const START = Date.now();", "state.n = START;"],
  ],
  locale: [
    [6, "", 'state.list.sort((a, b) => String(a).localeCompare("b"));'],
    [6, "", "state.n = state.n.toLocaleString();"],
    [2, "const order = new Intl.Collator();", "state.list.sort(order.compare);"],
    [6, "", "const date = new Date(state.n); state.n = date.getHours();"],
  ],
  random: [[6, "", "state.n = crypto.randomUUID();"]],
  host: [
    [6, "", "state.n = window.innerWidth;"],
    [6, "", "globalThis.count = state.n;"],
    [6, "", "if (process.env.DEBUG) state.n++;"],
  ],
  client: [
    [6, 'import { joinRoom } from "rollroom/client";', "state.n = joinRoom.length;"],
    [2, 'import { room } from "app"; room.on("hint", console.log);'],
  ],
  power: [
    [6, "", "state.n = state.n ** 1.5;"],
    [6, "", "state.n **= 3;"],
    [6, "", "state.n = 2 ** (ctx.frame / 12);"],
    [2, "const DECAY = 0.5 ** (1 / 60);", "state.n *= DECAY;"],
    [6, "let y = 2; y += 0.5;", "state.n = state.n ** y;"],
  ],
  "math-at-load": [
    [2, "const { sin } = Math;", "state.n = sin(state.n);"],
    [2, "const draw = Math.random;", "state.n = draw();"],
    [2, "const M = globalThis.Math; const COS = M.cos(1);", "state.n = COS;"],
    [2, "const tools = { wave: Math.sin };", "state.n = tools.wave(1);"],
    [2, "const T = Array.from({ length: 9 }, (_, i) => Math.sin(i));", "state.n = T[1];"],
    [2, "const T = [1, 2].map(Math.exp);", "state.n = T[1];"],
    [2, "const make = (f) => [f(1)]; const T = make((i) => Math.log(i));", "state.n = T[0];"],
    [2, "class Map2 { hills = Math.random(); } const MAP = new Map2();", "state.n = MAP.hills;"],
    [2, "class A { constructor() { this.x = Math.tan(1); } } class B extends A {} new B();"],
    [2, "class A { static TURN = Math.atan2(1, 2); }", "state.n = A.TURN;"],
    [7, "let k;", "state.n = k;", "async load() { k = Math.exp(2); }"],
  ],
  "module-state": [
    [6, "let nextId = 0;", "state.n = nextId++;"],
    [6, "const seen = new Set();", "seen.add(ctx.frame);"],
    [6, "const log = [];", "log.push(1);"],
    [6, "const config = { speed: { x: 1 } };", "const { speed } = config; speed.x *= 2;"],
    [6, "const FOES = [{ hp: 1 }];", "for (const foe of FOES) foe.hp--;"],
    [6, "const FOES = [{ hp: 1 }];", "FOES.forEach((foe) => { foe.hp--; });"],
    [6, "const foes = new Map([[1, { hp: 1 }]]);", "foes.get(1).hp--;"],
    [6, "const FOES = { a: { hp: 1 } };", "for (const [, foe] of Object.entries(FOES)) foe.hp--;"],
    [6, "const FOES = [{ hp: 1 }];", "FOES.filter((foe) => foe.hp)[0].hp--;"],
    [6, "const DECK = [1, 2];", "state.list = ctx.random.shuffle(DECK);"],
    [6, "const BASE = {};", "state.hero = Object.assign(BASE, { hp: 1 });"],
    [6, "const pair = [1, 2];", "[pair[0], pair[1]] = [pair[1], pair[0]];"],
    [6, "class Shot { static count = 0; }", "Shot.count++;"],
    [2, "const ORIGIN = { x: 0 }; const push = (v) => { v.x++; };", "push(ORIGIN);"],
    [2, "class Ids { n = 0; next() { return this.n++; } } const ids = new Ids();", "ids.next();"],
    [2, "const next = (() => { let n = 0; return () => n++; })();", "state.n = next();"],
    [2, "let n = 0; const reset = () => { n = 0; }; reset();", "state.n = n;", "onJoin: reset"],
    [2, "let n = 0; const acts = [() => n++];", "acts[0]();"],
  ],
  comparator: [
    [6, "", "state.list.sort(() => Math.random() - 0.5);"],
    [6, "", "state.list = state.list.toSorted(() => ctx.random.next() - 0.5);"],
    [
      6,
      "const coin = () => Math.random(); const any = () => coin() - 0.5;",
      "state.list.sort(any);",
    ],
    [6, "", "state.list.sort((a, b) => a > b);"],
    [6, "", "state.list.sort((a, b) => (a.score > b.score ? -1 : 1));"],
    [6, "", "state.list.sort((a, b) => { if (a.x < b.x) return -1; else return +1; });"],
    [6, "", "state.list.sort((a, b) => a.x - b.x || (a.name < b.name ? -1 : 1));"],
    [6, "", "state.list.sort((a, b) => state.n * (a.x < b.x ? -1 : 1));"],
    [6, "const by = (x, y) => (x < y ? -1 : 1);", "state.list.sort((a, b) => -by(a.x, b.x));"],
    [6, "", "state.list.sort((a, b) => (a > b ? 1 : 0));"],
    [6, "", "state.list.sort((a, b) => { if (a.x < b.x) return -1; });"],
  ],
  identity: [
    [6, "const SWORD = {};", "if (state.weapon === SWORD) state.n++;"],
    [
      6,
      "const W = Object.freeze({ axe: {} });",
      "for (const p of state.list) p.ok = W.axe !== p.w;",
    ],
    [2, "const AXE = {}; const isAxe = (w) => w === AXE;", "state.n = isAxe(state.weapon);"],
    [6, "const IDLE = {};", "switch (state.mood) { case IDLE: state.n++; }"],
    [6, "const KEY = {};", "state.n = state.list.includes(KEY);"],
    [6, "const ALL = [{}, {}];", "state.n = ALL.indexOf(state.weapon);"],
  ],
};

describe.each(Object.entries(FAULTS))("%s", (rule, cases) => {
  test.each(cases)("is found on line %i of: %s %s", async (line, ...parts) => {
    expect(await faultsIn(...parts)).toEqual([`${rule} ${line}`]);
  });
});

test.each([
  ["", "state.n = Math.sin(Math.random()) + Math.pow(state.n, 0.3);"],
  ["const M = Math;", "state.n = M.sin(state.n);"],
  ["const { floor, PI, sqrt } = Math; const R = Math.sqrt(2);", "state.n = floor(sqrt(PI * R));"],
  ["const T = [1, 2].map((i) => math.sin(i));", "state.n = T[0];"],
  ["const wave = (rate) => (x) => Math.sin(rate * x); const slow = wave(2);", "slow(state.n);"],
  ["const BITS = 4;", "state.n = 2 ** (BITS - 1) + state.n ** 2 + Number(3n ** 50n);"],
  ["", "state.n = Date.UTC(2020, 1) + new Date(state.n).getUTCHours();"],
  ["", "state.n = globalThis.Math.sin(1) + globalThis.structuredClone(1);"],
  ["", "state.list.sort((a, b) => (a.x > b.x ? 1 : a.x < b.x ? -1 : 0));"],
  ["", "state.list.sort((a, b) => (a.x === b.x ? a.id - b.id : a.x > b.x ? 1 : -1));"],
  ["", "state.list.sort((a, b) => (a.x - b.x) * (state.n ? 1 : -1));"],
  ["", "state.list.sort((a, b) => { if (a.x > b.x) return 1; if (a.x < b.x) return -1; });"],
  ["const ORDER = [2, 1];", "state.list = ORDER.slice().sort((a, b) => (a > b ? 1 : -1));"],
  [
    "const T = { a: 1 };",
    "Object.entries(T).sort(); const all = Object.values(T); all[0] = all.pop();",
  ],
  ["const RULES = { get max() { return 3; } };", "if (state.n === RULES.max) state.n = 0;"],
  [
    "const wasm = { async start() { this.n = 1; } };",
    "state.n = wasm.n;",
    "load: wasm.start.bind(wasm)",
  ],
  ["const BASE = { x: 1 };", "let copy = BASE; copy = { ...copy }; copy.x++;"],
  ["const G = { x: 1 }; const add = (to, v) => { to.x += v.x; }; add(G, G);", "add(state, G);"],
  [
    'import { vec2, Vec } from "vectors"; const UP = new Vec();',
    "vec2.set(state.list); UP.add(1);",
  ],
  [
    "const Mode = { A: 0, B: 1 }; const NAMES = ['a'];",
    "state.n === Mode.A || NAMES.includes(state.n);",
  ],
  ["const W = { a: {}, b: {} };", "if (W[state.n] === W.a || state.a === state.b) state.n++;"],
  ["const LIMITS = { foes: [1] };", "if (state.n === LIMITS.foes.length) state.n++;"],
  ["", "state.list = state.list.map((n) => [Math.random(), n]).sort((a, b) => a[0] - b[0]);"],
  [
    "let wasm; async function start() { wasm = await fetch('a.wasm').then((it) => it.bytes()); }",
    "state.n = wasm.length;",
    "load: () => start()",
  ],
  [
    "let wasm;",
    "state.n = wasm.length;",
    "async load() { if (typeof process === 'object') wasm = await import('node:fs/promises'); }",
  ],
])("nothing is found in: %s %s", async (...parts) => {
  expect(await faultsIn(...parts)).toEqual([]);
});

test("a game may use its own entry points of the package, and no other", async () => {
  const entryPoints = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).exports);
  const barred = [];
  for (const name of entryPoints.map((path) => `rollroom${path.slice(1)}`)) {
    const faults = await faultsIn(`import * as it from "${name}";`, "state.n = it.n;");
    if (faults.includes("client 6")) barred.push(name);
  }
  const isForGames = /^\.(\/(libraries|state-mode|rapier.*|package.json))?$/;
  const others = entryPoints.filter((it) => !isForGames.test(it)).map((it) => it.slice(2));
  expect(barred).toEqual(others.map((name) => `rollroom/${name}`));
  expect(BARRED_ENTRY_POINTS.toSorted()).toEqual(others.toSorted());
});

test("a fault in an imported file has that file's name, line and column, however it was saved", async () => {
  const rules = "\ufefftype A = 1;\r\n\r\nexport const now = (): number =>\r\n\tDate.now();\r\n";
  const file = project({
    "game.ts": gameSource({ top: 'import { now } from "@rules/time";', step: "state.n = now();" }),
    "rules/time.ts": rules,
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@rules/*": ["./rules/*"] } } }',
  });
  const { findings, fileCount } = await checkSource(file);
  expect([findings, fileCount]).toMatchObject([[{ line: 4, column: 2, rule: "clock" }], 2]);
  expect(resolve(findings[0].file)).toBe(resolve(file, "../rules/time.ts"));
});

test.each([
  ["", "state.n **= 3; // rollroom-ignore: n is 0 or 1", []],
  ["", "/* Rollroom-Ignore n is 0 or 1 */\r\n// More.\r\nstate.n **= 3;", []],
  ["const tmp = []; // rollroom-ignore: scratch", "tmp[0] = 1;\ntmp.pop();", []],
  ["", "state.n **= 3; // rollroom-ignore: n is 0 or 1\nstate.n **= 5;", ["power 7"]],
  ["", "state.n **= 3; // rollroom-ignore:", ["power 6"]],
  ["", "state.n **= 3; /* rollroom-ignore */", ["power 6"]],
])("a waiver needs a reason, and covers one line or variable: %s %j", async (top, step, faults) => {
  expect(await faultsIn(top, step)).toEqual(faults);
});
