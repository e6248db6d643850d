import { fail } from "../../base/error.ts";

/** The oldest releases that were seen to work. docs/hosting.md states them. */
const OLDEST = {
  Bun: { serve: "1.0.36", serveRelay: "1.0.36" },
  // A relay passes on headers, which Deno's WebSocket did not take before.
  // In 2.9.0, a QUIC connection that breaks can end the process.
  Deno: { serve: "1.46.3", serveRelay: "2.5.0", webTransport: "2.9.6" },
} as const;

/** `version` is undefined on another runtime. @throws `bad_option` */
export function requireRuntime<Name extends keyof typeof OLDEST>(
  name: Name,
  version: string | undefined,
  use: keyof (typeof OLDEST)[Name] & string,
): void {
  const [what, oldest] = [`${use} from rollroom/${name.toLowerCase()}`, `${OLDEST[name][use]}`];
  if (version === undefined) {
    fail("bad_option", `${what} runs only on ${name}. Import the entry of this runtime instead.`);
  }
  if (version.localeCompare(oldest, "en", { numeric: true }) < 0) {
    fail(
      "bad_option",
      `${what} needs ${name} ${oldest} or later, and this is ${version}. Upgrade it.`,
    );
  }
}
