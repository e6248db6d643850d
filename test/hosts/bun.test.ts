import { surviving } from "./conformance.ts";
import { keepingEvents, keepingSecrets, outside } from "./outside.ts";
import { serving, storing } from "./process.ts";

for (const suite of [surviving, serving, storing]) suite("bun");
outside("bun");
keepingEvents("bun");
keepingSecrets("bun", "deno");
