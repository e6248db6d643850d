// The game of each golden replay. To remake one: node scripts/run.js test/rapier/golden/remake.ts NAME
// Release 0.2.0 recorded the rubble, which so proves that its worlds still play as they did.
import FLAT from "@dimforge/rapier2d-deterministic-compat";
import SOLID from "@dimforge/rapier3d-deterministic-compat";
import { wasm as wasm2d } from "rollroom/rapier/wasm2d";
import { wasm as wasm3d } from "rollroom/rapier/wasm3d";
import { hills } from "../../../bench/physics/hills.ts";
import { rubble } from "../../../bench/physics/rubble.ts";

export const rubble2d = rubble(FLAT, { divisor: 2, wasm: wasm2d });
export const rubble3d = rubble(SOLID, { wasm: wasm3d });
export const hills2d = hills(FLAT, { stormy: true, wasm: wasm2d });
export const hills3d = hills(SOLID, { stormy: true, wasm: wasm3d });
