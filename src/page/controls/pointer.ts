import { aFunction, check, optional, type Rule } from "../../base/validate.ts";
import { anElement, type Control, control } from "./control.ts";
import type { Devices } from "./devices.ts";

export interface PointerControls {
  /** The main button, a pen's tip, or a finger. */
  readonly left: Control<"switch">;
  readonly middle: Control<"switch">;
  /** Binding it turns off the element's context menu. */
  readonly right: Control<"switch">;
  /**
   * The direction from `origin` to the pointer: 0 is right and pi/2 is down. `origin` is asked on
   * every animation frame, in CSS pixels from the element's top left. Default: the centre.
   */
  angle(origin?: () => { readonly x: number; readonly y: number }): Control<"angle">;
  /** Pixels moved or scrolled over the element, times `scale`. It works under pointer lock. */
  motion(along: "x" | "y" | "wheel", scale?: number): Control<"motion">;
}

/** The bits of `PointerEvent.buttons`. */
const LEFT = 1;
const RIGHT = 2;
const MIDDLE = 4;
/** Pixels in each `deltaMode` of a wheel event: a pixel, a line, a page. */
const WHEEL_PIXELS = [1, 16, 400];

const aDirection: Rule = ['"x", "y" or "wheel"', (value) => /^(x|y|wheel)$/.test(`${value}`)];

interface Tracked {
  buttons: number;
  x: number;
  y: number;
  /** 0 until the pointer has been seen. */
  stamp: number;
  hasMenu: boolean;
}

function track(devices: Devices, element: HTMLElement): Tracked {
  const state: Tracked = { buttons: 0, x: 0, y: 0, stamp: 0, hasMenu: true };
  /** The pointer that went down on the element. It is followed outside it too. */
  let holder: number | undefined;
  const release = (): void => {
    holder = undefined;
    state.buttons = 0;
  };
  const follow = (event: PointerEvent): void => {
    const holds = event.pointerId === holder;
    // A finger elsewhere on the page is working some other control.
    if (!holds && (holder !== undefined || event.pointerType === "touch")) return;
    Object.assign(state, { x: event.clientX, y: event.clientY, stamp: devices.stamp() });
    // A second button goes down and up in move events.
    if (holds) state.buttons = event.buttons;
    if (!state.buttons) release();
  };
  devices.listen(element, "pointerdown", (event) => {
    holder ??= event.pointerId;
    follow(event);
  });
  devices.listen(window, "pointermove", follow);
  devices.listen(window, "pointerup", follow);
  devices.listen(window, "pointercancel", (event) => event.pointerId === holder && release());
  devices.listen(element, "contextmenu", (event) => {
    // A finger that rests asks for the menu too. One that opens swallows the release.
    if (!state.hasMenu || event.pointerType === "touch") event.preventDefault();
    else release();
  });
  devices.onRelease(release);
  devices.claimTouches(element);
  return state;
}

/**
 * The mouse, a pen or one finger, on `element`.
 *
 * @throws `bad_option`
 * @example
 * const mouse = pointer(canvas);
 * bindControls(game, room, { fire: mouse.left, aim: mouse.angle(() => shipOnScreen) });
 */
export function pointer(element: HTMLElement): PointerControls {
  check("bad_option", "pointer's argument", element, anElement);
  const device = (devices: Devices): Tracked => track(devices, element);
  const button = (bit: number): Control<"switch"> =>
    control("switch", (devices) => {
      const state = devices.device(device);
      if (bit === RIGHT) state.hasMenu = false;
      return () => Math.sign(state.buttons & bit);
    });

  return {
    left: button(LEFT),
    right: button(RIGHT),
    middle: button(MIDDLE),
    angle(origin) {
      check("bad_option", "angle's origin", origin, optional(aFunction));
      return control("angle", (devices) => {
        const state = devices.device(device);
        if (origin) devices.poll();
        return () => {
          if (!state.stamp) return undefined;
          const { left, top, width, height } = element.getBoundingClientRect();
          const { x, y } = origin?.() ?? { x: width / 2, y: height / 2 };
          return { value: Math.atan2(state.y - top - y, state.x - left - x), stamp: state.stamp };
        };
      });
    },
    motion(along, scale = 1) {
      check("bad_option", "motion's direction", along, aDirection);
      check("bad_option", "motion's scale", scale, ["a finite number", Number.isFinite]);
      return control("motion", (devices) => {
        let pixels = 0;
        if (along === "wheel") {
          devices.listen(element, "wheel", (event) => {
            event.preventDefault();
            pixels += event.deltaY * (WHEEL_PIXELS[event.deltaMode] ?? 1);
          });
        } else {
          devices.claimTouches(element);
          devices.listen(element, "pointermove", (event) => {
            pixels += (along === "x" ? event.movementX : event.movementY) || 0;
          });
        }
        return () => {
          const distance = pixels * scale;
          pixels = 0;
          return distance;
        };
      });
    },
  };
}
