import { fail } from "../../base/error.ts";
import { aString, check } from "../../base/validate.ts";

/** The values of `KeyboardEvent.code` that games use, in lower case. */
const CODE =
  /^(key[a-z]|digit\d|f([1-9]|1\d|2[0-4])|arrow(up|down|left|right)|(shift|control|alt|meta|bracket)(left|right)|numpad(\d|add|subtract|multiply|divide|decimal|enter|equal|comma)|intl(backslash|ro|yen)|page(up|down)|(caps|num|scroll)lock|space|enter|tab|escape|backspace|delete|insert|home|end|pause|contextmenu|minus|equal|backquote|backslash|semicolon|quote|comma|period|slash)$/;

const ALIASES: Record<string, string> = {
  esc: "escape",
  return: "enter",
  ctrl: "control",
  "-": "minus",
  "=": "equal",
  "[": "bracketleft",
  "]": "bracketright",
  "`": "backquote",
  "\\": "backslash",
  ";": "semicolon",
  "'": "quote",
  ",": "comma",
  ".": "period",
  "/": "slash",
};

/**
 * The lower-case codes that a name stands for: "W" is KeyW, "up" is ArrowUp, "shift" is both.
 *
 * @throws `bad_option`
 */
export function codesOf(typed: string): string[] {
  check("bad_option", "A key's name", typed, aString);
  const tidy = typed === " " ? "space" : typed.replace(/\s/g, "").toLowerCase();
  const name = Object.hasOwn(ALIASES, tidy) ? ALIASES[tidy] : tidy;
  const spellings = [`${name}`, `key${name}`, `digit${name}`, `arrow${name}`];
  const codes = [...spellings, `${name}left`, `${name}right`].filter((code) => CODE.test(code));
  if (tidy && tidy !== "arrow" && codes.length) return codes;
  return fail(
    "bad_option",
    `There is no key "${typed}". Use a letter, a digit, a name such as "space", "up" or "shift", or a KeyboardEvent.code.`,
  );
}
