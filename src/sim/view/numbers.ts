// An engine reaches `pose.x` several times faster than `pose[name]`, and most numbers have these names.
import type { Fields } from "../state/plain/kinds.ts";

export function numberOf(pose: unknown, name: string): number {
  const fields = pose as Fields;
  return (name === "x" ? fields.x : name === "y" ? fields.y : fields[name]) as number;
}

export function setNumber(fields: Fields, name: string, value: number): void {
  if (name === "x") fields.x = value;
  else if (name === "y") fields.y = value;
  else fields[name] = value;
}
