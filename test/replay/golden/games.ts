// The game of each golden replay. All but the arena are frozen, like their replays.
export { default as arena } from "../../../examples/arena/game.ts";
export { default as custom } from "./custom.ts";
export { default as plain } from "./plain.ts";
export { default as rewind } from "./rewind.ts";
export { default as slab } from "./slab.ts";
