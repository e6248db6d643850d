import type { Input } from "../examples/arena/rules/types.ts";
import type { Hands } from "./recording.ts";

/** What the arena's controls make of a person's hands. */
export const arenaInputOf = ({ forward, strafe, heading, fire }: Hands): Partial<Input> => ({
  x: strafe,
  y: -forward,
  aim: heading,
  fire,
});
