import { check, checkFields, optional } from "../../base/validate.ts";
import { anElement, type Control, control, type Stick } from "./control.ts";
import type { Devices } from "./devices.ts";
import { aDeadZone, DEFAULT_DEAD_ZONE, stick, type Tilt } from "./stick.ts";

const DEFAULT_RADIUS_PX = 48;

/** The ids of the pointers that went down on `element` and are still down, wherever they are now. */
function fingersOn(
  devices: Devices,
  element: HTMLElement,
  landed?: (event: PointerEvent) => void,
): Set<number> {
  const fingers = new Set<number>();
  const show = (): void => void element.toggleAttribute("data-held", fingers.size > 0);
  devices.listen(element, "pointerdown", (event) => {
    if (event.button) return;
    fingers.add(event.pointerId);
    landed?.(event);
    show();
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    devices.listen(window, type, (event) => fingers.delete(event.pointerId) && show());
  }
  // A finger that rests would open the menu.
  devices.listen(element, "contextmenu", (event) => event.preventDefault());
  devices.onRelease(() => {
    fingers.clear();
    show();
  });
  devices.claimTouches(element);
  return fingers;
}

/**
 * A switch that is on while `element` is touched or clicked. Style it by `[data-held]`.
 *
 * @throws `bad_option`
 */
export function touchButton(element: HTMLElement): Control<"switch"> {
  check("bad_option", "touchButton's argument", element, anElement);
  return control("switch", (devices) => {
    const fingers = fingersOn(devices, element);
    return () => fingers.size;
  });
}

/**
 * A stick that is centred wherever a finger lands on `element`. It draws nothing itself: while it
 * is held the element has `data-held`, its centre in `--stick-left` and `--stick-top`, and the
 * knob's offset in `--stick-x` and `--stick-y`.
 *
 * @throws `bad_option`
 * @example
 * const move = touchStick(document.querySelector("#left-half"));
 * bindControls(game, room, { x: move.x, y: move.y });
 */
export function touchStick(
  element: HTMLElement,
  options: { radiusPx?: number; deadZone?: number } = {},
): Stick {
  check("bad_option", "touchStick's first argument", element, anElement);
  checkFields("bad_option", "touchStick's options", options, {
    radiusPx: optional([
      "a number above 0",
      (value) => Number.isFinite(value) && Number(value) > 0,
    ]),
    deadZone: aDeadZone,
  });
  const { radiusPx = DEFAULT_RADIUS_PX, deadZone = DEFAULT_DEAD_ZONE } = options;
  const show = (name: string, px: number): void =>
    element.style.setProperty(`--stick-${name}`, `${px}px`);

  return stick(deadZone, (devices) => {
    let centre: PointerEvent | undefined;
    let tilt: Tilt = [0, 0];
    const isHeld = (): boolean => !!centre && fingers.has(centre.pointerId);
    const moveTo = ({ pointerId, clientX, clientY }: PointerEvent): void => {
      if (pointerId !== centre?.pointerId || !isHeld()) return;
      const [x, y] = [clientX - centre.clientX, clientY - centre.clientY];
      const reach = Math.max(radiusPx, Math.hypot(x, y));
      tilt = [x / reach, y / reach];
      show("x", tilt[0] * radiusPx);
      show("y", tilt[1] * radiusPx);
    };
    const fingers = fingersOn(devices, element, (event) => {
      // The first finger keeps the stick.
      if (fingers.size > 1) return void fingers.delete(event.pointerId);
      centre = event;
      const { left, top } = element.getBoundingClientRect();
      show("left", event.clientX - left);
      show("top", event.clientY - top);
      moveTo(event);
    });
    devices.listen(window, "pointermove", moveTo);
    return () => (isHeld() ? tilt : [0, 0]);
  });
}
