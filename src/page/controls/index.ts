export { type Bindings, bindControls } from "./bind.ts";
export { axis, choice } from "./combine.ts";
export type { Control, ControlKind, Stick } from "./control.ts";
export { type GamepadControls, gamepad } from "./gamepad.ts";
export { key } from "./keyboard.ts";
export { type PointerControls, pointer } from "./pointer.ts";
export { touchButton, touchStick } from "./touch.ts";
