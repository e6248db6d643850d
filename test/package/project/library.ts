// A game as a library, whose declarations must name every type that Rollroom infers for it.
import {
  blend,
  custom,
  defineGame,
  effect,
  input,
  plain,
  singleton,
  slab,
  stateMachine,
  table,
} from "rollroom";
import { joinRoom } from "rollroom/client";
import { createWorker } from "rollroom/cloudflare";
import { gamepad, key } from "rollroom/controls";
import { serve } from "rollroom/node";
import { stateMode } from "rollroom/state-mode";

export const heap = slab({ ants: table(8, { x: "f32" }), nest: singleton({ food: "u8" }) });
export const counter = custom({ create: () => ({ n: 0 }), serialize() {} });
export const store = plain({ parts: { heap } });
export const view = blend<{ x: number }>({ x: "linear" });
export const stance = stateMachine({ initial: "idle", states: { idle: {} } });

export const game = defineGame({
  name: "library",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { x: input.axis() },
  effects: { hit: effect<number>(), stance: stance.effect },
  commands: { say: (text: unknown) => `${text}` },
  store: plain({ parts: { heap } }),
  setup: () => ({ heap: heap.create(), stance: stance.create(1) }),
  step() {},
});

export const secret = stateMode(game, { visibleTo: (state) => state, effectVisibleTo: () => true });
export const { app, Room, sendEvent } = createWorker(game);
export const server = serve(game);
export const room = joinRoom(game, { url: "/", roomId: "friday" });
export const controls = [key("a"), gamepad()];
