// Modules after the transform and Vite's minifier, loaded with no forwarders in `Math`.
import { SourceMap } from "node:module";
import { minifySync } from "vite";
import { expect, test, vi } from "vitest";
import { transform } from "../../src/bundlers/transform.ts";
import { math, withGameMath } from "../../src/sim/math/scope.ts";

/** Runs `top` now, and gives a function of `x` that works out `expression`. */
function built(top, expression) {
  const source = `(() => { ${top}\nglobalThis.built = (x) => ${expression}; })()`;
  new Function(minifySync("a.js", transform(source, "a.js")?.code ?? source).code)();
  return globalThis.built;
}
const inGame = (run) => withGameMath(() => 0.25, run);
const VALUES = Array.from({ length: 200 }, (_, i) => 0.1 + i / 7);

test.each([
  ["", "Math.pow(x, 1.6)"],
  ["", 'Math["pow"](x, 1.6)'],
  ["", "Math.\n  pow(x, 1.6)"],
  ["", "Math?.pow(x, 1.6)"],
  ["", "globalThis.Math.pow(x, 1.6)"],
  ["", "(0, Math.pow)(x, 1.6)"],
  ["", "Math.pow.apply(null, [x, 1.6])"],
  ['const name = "pow";', "Math[name](x, 1.6)"],
  ["const M = Math;", "M.pow(x, 1.6)"],
  ["const pow = Math.pow;", "pow(x, 1.6)"],
  ["const pow = Math.pow.bind(Math);", "pow(x, 1.6)"],
  ["const pow = Math.pow || null;", "pow(x, 1.6)"],
  ["const tools = { pow: Math.pow };", "tools.pow(x, 1.6)"],
  ["const { abs, pow: power } = Math;", "power(abs(x), 1.6)"],
  ["const M = Math; const { pow } = M;", "pow(x, 1.6)"],
  ["const M = Math, pow = M.pow;", "pow(x, 1.6)"],
  ["const context = globalThis, Math = context.Math, pow = Math.pow;", "pow(x, 1.6)"],
])("game code gets Rollroom's power, and the page the engine's: %s %s", (top, expression) => {
  const power = built(top, expression);
  const [ours, engines] = [math, Math].map(({ pow }) => VALUES.map((x) => pow(x, 1.6)));
  expect(ours).not.toEqual(engines);
  expect(inGame(() => VALUES.map((x) => power(x)))).toEqual(ours);
  expect(VALUES.map((x) => power(x))).toEqual(engines);
});

test("a kept Math.random draws from the match, and no draw is dropped or moved", () => {
  const body = "{ const a = Math.random(); Math.random(); const b = random(); return [b, a]; }";
  const draw = built("const { random } = Math;", body);
  let count = 0;
  expect(withGameMath(() => ++count, draw)).toEqual([3, 1]);
  expect(Math.max(...draw())).toBeLessThan(1);
});

test.each([
  ["a string", "", '"Math.pow(2, 3)"', "Math.pow(2, 3)"],
  ["a line with no semicolon", "let a = 1\nMath.sin(a)\nif (!a) Math.cos(a)", "a", 1],
  ["another object named Math", "const Math = { log: 5 }, it = Math.log;", "it", 5],
  [
    "a compiled namespace named Math",
    "var Math; (function (it) { it.half = 0.5; })(Math || (Math = {}));",
    "Math.half",
    0.5,
  ],
  [
    "a parameter named Math",
    "const f = (Math) => [Math, Math?.log];",
    "f(null)",
    [null, undefined],
  ],
  [
    "a name that is Math in another scope",
    "const t = Math, f = (t) => { const { log, size } = t; return size; };",
    "f(new Set([1, 2]))",
    2,
  ],
  ["a shorthand", "", "({ Math }).Math.PI", Math.PI],
  ["the rest of a pattern", "const Math = { log: 1, b: 2 }, { log, ...rest } = Math;", "rest.b", 2],
  ["a function's length", "const { pow, sin } = Math;", "[pow.length, sin.length]", [2, 1]],
  ["many arguments", "const { hypot } = Math;", "hypot(2, 3, 6)", 7],
  ["a function sent as text", "const f = () => Math.pow(2, 3);", '(0, eval)("" + f)()', 8],
])("%s keeps its meaning", (_, top, expression, value) => {
  expect(built(top, expression)()).toEqual(value);
});

test("a module that replaces Math.random for a while puts the same function back", () => {
  const { random } = Math;
  const body =
    "{ const old = Math.random; Math.random = () => 2; x = Math.random(); Math.random = old; return x; }";
  expect([built("", body)(), Math.random]).toEqual([2, random]);
});

test.each([
  ["a.ts", "const f = <T>(x: T) => (Math as any).pow!(<number>x, 2);"],
  ["a.tsx?query", "const it = <p title='Math.pow'>{Math.pow(x as number, 2)}</p>;"],
  ["a.js", "@tag class A { accessor x = <p>{Math.pow(1, 2)}</p>; }"],
  ["a.cjs", "#!/bin/node\r\nwith (a) if (b) return Math.pow(010, 2);"],
])("%s is read: %s", (id, source) => {
  expect(transform(source, id).code.match(/\(Math\.rollroom \|\| Math\)/g)).toHaveLength(1);
});

test("a module with only exact arithmetic, or its own Math module, is left as it is", () => {
  expect(transform("Math.floor(Math.sqrt(2) * Math.PI);", "a.js")).toBeUndefined();
  expect(transform('import * as Math from "./a.js"; Math.sin(1);', "a.js")).toBeUndefined();
});

test("a module that cannot be read is named, and left to the bundler", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  expect(transform("Math.sin(1 +", "broken.js")).toBeUndefined();
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("broken.js"));
});

test("the source map leads back to the line and column", () => {
  const { code, map } = transform("\nMath.sin(1) + thrower();", "a.js");
  const column = code.split("\n")[1].indexOf("thrower");
  const entry = new SourceMap(JSON.parse(`${map}`)).findEntry(1, column);
  expect([entry.originalLine, entry.originalColumn]).toEqual([1, 14]);
});
