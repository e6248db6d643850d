import { createUnplugin } from "unplugin";
import { SCRIPT, transform, USES_MATH } from "./transform.ts";

/** Vite's dev server has had these transformed as it bundled them. */
const PREBUNDLED = /[\\/]\.vite[\\/]deps/;

export const plugin = createUnplugin<undefined, false>(() => ({
  name: "rollroom:exact-math",
  // After TypeScript's compiler, which would check the types of what this writes.
  enforce: "post",
  transform: {
    filter: { id: { include: SCRIPT, exclude: PREBUNDLED }, code: USES_MATH },
    handler: transform,
  },
}));
