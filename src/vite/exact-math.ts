import type { Plugin } from "vite";
import { plugin } from "../bundlers/plugin.ts";

/** Vite bundles Web Workers, and packages for its dev server, with plugins of their own. */
export const exactMath = (): Plugin => ({
  ...(plugin.vite() as Plugin),
  config: () => ({ worker: { plugins: () => [plugin.vite() as Plugin] } }),
  configEnvironment: () => ({
    optimizeDeps: { rolldownOptions: { plugins: [plugin.rolldown()] } },
  }),
});
