// The game of each golden replay. To remake them: node scripts/run.js test/rapier/golden/remake.ts
import FLAT from "@dimforge/rapier2d-deterministic-compat";
import SOLID from "@dimforge/rapier3d-deterministic-compat";
import { wasm as wasm2d } from "rollroom/rapier/wasm2d";
import { wasm as wasm3d } from "rollroom/rapier/wasm3d";
import { rubble } from "../../../bench/physics/rubble.ts";

export const rubble2d = rubble(FLAT, { divisor: 2, wasm: wasm2d });
export const rubble3d = rubble(SOLID, { wasm: wasm3d });
