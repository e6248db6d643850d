// The game of each golden replay. To remake one, after a change that is meant: npm run golden -- NAME
export { default as arena } from "../../../examples/arena/game.ts";
export { default as custom } from "./custom.ts";
export { default as plain } from "./plain.ts";
export { default as slab } from "./slab.ts";
