import { playing, surviving } from "./conformance.ts";
import { serving, storing } from "./process.ts";

for (const suite of [playing, surviving, serving, storing]) suite("bun");
