// A process of the benchmark. This file is bundled with the checkout that is measured.
import { answer } from "../child-process.ts";
import { hasInterest } from "./games.ts";
import { fill, measureServer, serve } from "./sockets.ts";
import { runClient, runRoom } from "./virtual.ts";

const calls = { hasInterest, runRoom, runClient, serve, fill, measureServer };

export type Calls = typeof calls;

answer(calls);
