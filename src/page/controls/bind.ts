import { fail } from "../../base/error.ts";
import { check, checkFields, fieldOf, optional, type Rule } from "../../base/validate.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import type { InputField, InputKind } from "../../sim/input/fields.ts";
import { isMomentary } from "../../sim/input/layout.ts";
import { risingEdge } from "./combine.ts";
import { aControl, type Control, type ControlKind, type Stamped } from "./control.ts";
import { Devices } from "./devices.ts";

type OneOrMore<Item> = Item | readonly Item[];

/** The controls of each input field. A field that is left out stays yours to set. */
export type Bindings<Input> = {
  readonly [Name in keyof Input]?: OneOrMore<
    Control<Input[Name] extends boolean ? "switch" : Exclude<ControlKind, "switch">>
  >;
};

/** The kind of control that each kind of field takes. */
const TAKES: Record<InputKind, ControlKind> = {
  button: "switch",
  press: "switch",
  axis: "axis",
  angle: "angle",
  int: "choice",
  delta: "motion",
};

const sum = (reads: (() => number)[]): number => reads.reduce((total, read) => total + read(), 0);

function newest(reads: (() => Stamped | undefined)[]): number | undefined {
  let best: Stamped | undefined;
  for (const read of reads) {
    const reading = read();
    if (reading && reading.stamp > (best?.stamp ?? 0)) best = reading;
  }
  return best?.value;
}

/** Merges a field's controls. Undefined is nothing to say. */
function merge(kind: InputKind, reads: (() => never)[]): () => number | boolean | undefined {
  if (kind === "button") return () => sum(reads) > 0;
  if (kind === "axis") return () => Math.max(-1, Math.min(1, sum(reads)));
  if (kind === "delta") return () => sum(reads) || undefined;
  if (kind !== "press") return () => newest(reads);
  const edges = reads.map(risingEdge);
  return () => edges.filter((rose) => rose()).length > 0 || undefined;
}

function aBinding({ kind }: InputField): Rule {
  const [wanted, test] = aControl(TAKES[kind]);
  return optional([
    `${wanted}, or a list of them, since the field is input.${kind}()`,
    (value) => [value].flat().every(test),
  ]);
}

/** `setInput` would clamp it, and a key would quietly choose its neighbour. */
function checkRange(name: string, { min, max }: InputField, controls: Control[]): void {
  for (const value of controls.flatMap(({ values = [] }) => values)) {
    if (value >= min && value <= max) continue;
    fail("bad_option", `bindings.${name} has ${value}, and the field goes from ${min} to ${max}.`);
  }
}

/**
 * Feeds `room.setInput` from the keyboard, pointer, touch screen and gamepads. Returns a function
 * that lets go of everything and stops listening.
 *
 * @param room A room, or anything of your own with a `setInput`.
 * @throws `bad_option`, naming the field.
 * @example
 * const unbind = bindControls(game, room, {
 *   x: [axis(key("a"), key("d")), gamepad().leftStick.x],
 *   jump: [key("space"), gamepad().button("a")],
 * });
 */
export function bindControls<T extends GameTypes>(
  game: Game<T>,
  room: { setInput(input: Partial<NoInfer<T>["input"]>): void },
  bindings: Bindings<NoInfer<T>["input"]>,
): () => void {
  const schema = Object.entries(anyGame(game).input);
  check("bad_option", "The second argument", room, [
    "the room that joinRoom resolved to",
    (value) => typeof Object(value).setInput === "function",
  ]);
  if (Object(room).playerId === null) fail("bad_option", "A spectator has no input to bind.");
  const rules = Object.fromEntries(schema.map(([name, field]) => [name, aBinding(field)]));
  checkFields("bad_option", "bindings", bindings, rules);
  const bound = schema.flatMap(([name, field]) => {
    const controls = [(fieldOf(bindings, name) ?? []) as OneOrMore<Control>].flat();
    checkRange(name, field, controls);
    return controls.length ? { name, field, controls } : [];
  });
  if (typeof document === "undefined") {
    fail("bad_option", "bindControls needs a browser page. Elsewhere, call room.setInput.");
  }

  const devices = new Devices(refresh);
  const fields = bound.map(({ name, field, controls }) => {
    const reads = controls.map((control) => control.attach(devices) as () => never);
    return { name, field, read: merge(field.kind, reads) };
  });
  const told = new Map<string, unknown>();

  function refresh(): void {
    const changes: Record<string, number | boolean> = {};
    for (const { name, field, read } of fields) {
      const value = read();
      if (value === undefined || value === told.get(name)) continue;
      changes[name] = value;
      if (!isMomentary(field)) told.set(name, value);
    }
    if (Object.keys(changes).length) room.setInput(changes);
  }

  function focus(): void {
    devices.focused = true;
    // A hidden tab's client resets held fields, so a choice has to be made known again.
    told.clear();
  }
  // Elements' own focus events pass through the window too.
  devices.listen(window, "blur", ({ target }) => target === window && devices.blur());
  devices.listen(window, "focus", ({ target }) => target === window && focus());
  devices.listen(document, "visibilitychange", () => (document.hidden ? devices.blur() : focus()));

  return () => {
    devices.close();
    refresh();
  };
}
