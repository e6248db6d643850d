// One match on each host. These mostly wait, so they take turns in one worker and leave the others
// to the tests that compute. The long suites in test/hosts have the rest of what a host must do.
import { playing } from "./hosts/conformance.ts";

for (const host of ["workerd", "bun", "deno", "node"]) playing(host);
