import { fail } from "../../base/error.ts";
import { type Control, control } from "./control.ts";
import type { Devices } from "./devices.ts";
import { Focus } from "./focus.ts";
import { codesOf } from "./key-names.ts";

function keyboard(devices: Devices): { bound: Set<string>; held: Set<string> } {
  const bound = new Set<string>();
  const held = new Set<string>();
  const focus = new Focus();
  const isFree = (name: string): boolean => !bound.has(`${name}left`) && !bound.has(`${name}right`);
  // Ctrl+R belongs to the browser, unless the game uses Ctrl.
  const isShortcut = ({ ctrlKey, altKey, metaKey }: KeyboardEvent): boolean =>
    (ctrlKey && isFree("control")) || (altKey && isFree("alt")) || (metaKey && isFree("meta"));
  // Autofill sends key events that have no code.
  const codeOf = (event: KeyboardEvent): string => `${event.code}`.toLowerCase();

  devices.listen(window, "keydown", (event) => {
    if (!bound.has(codeOf(event)) || focus.takesKey(event) || isShortcut(event)) {
      if (event.code === "Tab") focus.tabbed();
      return;
    }
    event.preventDefault();
    if (!event.repeat) held.add(codeOf(event));
  });
  devices.listen(window, "keyup", (event) => {
    // Firefox clicks a focused button when Space comes up.
    if (held.delete(codeOf(event))) event.preventDefault();
    // macOS reports no key coming up while Command is down.
    if (event.key === "Meta") held.clear();
  });
  // A menu or a drag of the browser's own takes the keyboard, and the window keeps the focus.
  for (const type of ["contextmenu", "dragstart"] as const) {
    devices.listen(window, type, (event) =>
      devices.after(() => event.defaultPrevented || held.clear()),
    );
  }
  // A click brings the keys here, unless the page prevents its default, as engines do on a canvas.
  devices.listen(window, "pointerdown", (event) => {
    if (!document.hasFocus()) window.focus();
    focus.pointerDown(event);
  });
  devices.onRelease(() => held.clear());
  return { bound, held };
}

/**
 * A switch that is on while any of these keys is down. Keys are named by their place on a US
 * keyboard, so WASD is the same four keys on every layout. Letter case does not matter.
 *
 * @throws `bad_option` for a name that is no key.
 * @example
 * jump: key("space", "w", "ArrowUp")
 */
export function key(...names: [string, ...string[]]): Control<"switch"> {
  if (!names.length) fail("bad_option", 'key needs a name, as in key("space").');
  const codes = names.flatMap(codesOf);
  return control("switch", (devices) => {
    const { bound, held } = devices.device(keyboard);
    for (const code of codes) bound.add(code);
    return () => codes.filter((code) => held.has(code)).length;
  });
}
