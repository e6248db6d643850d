import { fileURLToPath } from "node:url";
import { fail } from "../base/error.ts";
import { plugin } from "./plugin.ts";

// These types are written out, since unplugin's own need every bundler to be installed.
export interface ExactMath {
  webpack(): { apply(compiler: unknown): void };
  /** Also for Rolldown. */
  rollup(): { name: string };
  esbuild(): { name: string; setup(build: unknown): void };
  bun(): { name: string; setup(build: unknown): void };
  /** Gives Next.js's configuration back with the transform in it, for Turbopack and for webpack. */
  next<Config extends object>(config: Config): Config;
}

interface NextConfig {
  turbopack?: { rules?: Record<string, unknown> };
  webpack?: (config: { plugins: unknown[] }, context: unknown) => unknown;
}

const SCRIPTS = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";

function next<Config extends object>(config: Config): Config {
  if (typeof config !== "object" || !config || "then" in config) {
    fail("bad_option", "exactMath.next takes Next.js's configuration as an object, such as {}.");
  }
  const { turbopack, webpack } = config as NextConfig;
  const rule = {
    condition: { content: /\bMath\b/ },
    loaders: [fileURLToPath(new URL("./loader.js", import.meta.url))],
  };
  const rules = {
    ...turbopack?.rules,
    [SCRIPTS]: [turbopack?.rules?.[SCRIPTS] ?? [], rule].flat(),
  };
  const added: NextConfig = {
    turbopack: { ...turbopack, rules },
    webpack(own, context) {
      own.plugins.push(plugin.webpack());
      return webpack ? webpack(own, context) : own;
    },
  };
  return { ...config, ...added };
}

/**
 * Plugins that keep a bundler from changing a game's arithmetic, and make packages that keep a
 * function of `Math` follow the game's. `rollroom/vite` has this built in.
 *
 * @example
 * export default { entry: "./page.js", plugins: [exactMath.webpack()] };
 */
export const exactMath: ExactMath = {
  webpack: () => plugin.webpack(),
  rollup: () => plugin.rollup(),
  esbuild: () => plugin.esbuild(),
  bun: () => plugin.bun(),
  next,
};
