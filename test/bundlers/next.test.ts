import { expect, test } from "vitest";
import { exactMath } from "../../src/bundlers/index.ts";

test("a project's own settings for Next.js stay beside the plugin", () => {
  const svg = { loaders: ["svg"] };
  const { output, turbopack, webpack } = exactMath.next({
    output: "export",
    turbopack: { root: "/", rules: { "*.svg": svg } },
    webpack: (config, { dev }) => ({ ...config, dev }),
  });
  expect([output, turbopack.root]).toEqual(["export", "/"]);
  expect(Object.values(turbopack.rules)).toEqual([svg, [expect.any(Object)]]);
  expect(webpack({ plugins: [] }, { dev: true })).toEqual({
    plugins: [expect.any(Object)],
    dev: true,
  });
});

test.each([undefined, null, () => ({}), Promise.resolve({})])(
  "%s is refused as Next.js's settings",
  (config) => {
    expect(() => exactMath.next(config)).toThrow("as an object");
  },
);
