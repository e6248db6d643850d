import { fail } from "../../base/error.ts";

/** The oldest releases that were seen to host a match and a relay. docs/hosting.md states them. */
export const OLDEST = { Bun: "1.1.0", Deno: "2.0.0" } as const;

const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/** `version` is undefined on another runtime. @throws `bad_option` */
export function requireRuntime(name: keyof typeof OLDEST, version: string | undefined): void {
  const entry = `rollroom/${name.toLowerCase()}`;
  if (version === undefined) {
    fail(
      "bad_option",
      `${entry} runs on ${name}, and this is not ${name}. Import your runtime's entry.`,
    );
  }
  if (compare(version, OLDEST[name]) < 0) {
    fail(
      "bad_option",
      `${entry} needs ${name} ${OLDEST[name]} or later, and this is ${version}. Upgrade it.`,
    );
  }
}
