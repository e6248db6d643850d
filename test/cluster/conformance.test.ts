// What every host must do, with each socket and call forwarded from one process to another.
import { playing, surviving } from "../hosts/conformance.ts";
import { keepingEvents, keepingSecrets, outside } from "../hosts/outside.ts";

for (const suite of [playing, surviving, outside, keepingEvents]) suite("cluster");
keepingSecrets("cluster", "bun");
