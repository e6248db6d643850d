// Bundlers take `Math` for the engine's own: they write `Math.pow` as `**`, work out `Math.sin(1)`,
// and drop or reorder the calls of `Math.random`. Each of those escapes Rollroom's swap. So does
// a package that keeps a function of `Math` as it loads. This rewrites a module against both.
//
// `Math.rollroom` is `Math` while game code runs, and is unset otherwise. What is written here needs
// nothing else, so it holds in CommonJS, in any chunk, and in a function that is sent to a worker
// as text.
import type { Node } from "@babel/types";
import MagicString, { type SourceMap } from "magic-string";
import { messageOf } from "../base/error.ts";
import { SWAPPED } from "../sim/math/forwarders.ts";
import { isPassedOn, nameOf, type Path, pathsOf, startsStatement, targetOf } from "./syntax.ts";

export const SCRIPT = /\.[cm]?[jt]sx?(\?|$)/;
/** Most modules use no `Math`, or only what is exact, and so need not be parsed. */
export const USES_MATH = new RegExp(`\\bMath(\\.(${SWAPPED.join("|")})\\b|\\.[\\s/]|[^.\\w]|$)`);

const PARAMETERS: Record<string, string> = {
  random: "",
  pow: "x, y",
  atan2: "x, y",
  hypot: "...x",
};

/** The same value, which no bundler can know. A module's own `Math` may be unset, as a namespace's is at first. */
const hidden = (math: string, mayBeUnset: boolean): string =>
  `(${math}${mayBeUnset ? "?." : "."}rollroom || ${math})`;

/** A function that follows the swap, if `object` turns out to be `Math`. */
function forwarder(object: string, name: string): string {
  const list = PARAMETERS[name] ?? "x";
  const forward = `(${list}) => (globalThis.Math.rollroom?.${name} ?? f)(${list})`;
  return `/* @__PURE__ */ ((f) => f === globalThis.Math.${name} ? ${forward} : f)(${object}.${name})`;
}

/** By name alone: lodash has a `Math` of its own, and the rewrites do no harm to another object. */
function isMath(node: Node): boolean {
  if (node.type !== "MemberExpression") return node.type === "Identifier" && node.name === "Math";
  return nameOf(node) === "Math" && /^(globalThis|window|self)$/.test(Object(node.object).name);
}

const isSwapped = (name: string | undefined): name is string => SWAPPED.includes(name as string);

function* rewrites(paths: readonly Path[], code: string): Iterable<[Path, string]> {
  const direct = paths.filter(({ node }) => isMath(node));
  // That is a module, of which a bundler would report `rollroom` as a missing export.
  if (direct.some(({ parent }) => parent?.node.type === "ImportNamespaceSpecifier")) return;
  const aliases = new Set(direct.map((path) => Object(targetOf(path)).name));
  const uses = paths.filter(
    ({ node }) => isMath(node) || (node.type === "Identifier" && aliases.has(node.name)),
  );
  // A module that replaces a function may put the old one back, and must get that very one.
  const replaced = new Set(
    uses.flatMap(({ field, parent }) =>
      field === "object" &&
      parent?.field === "left" &&
      parent.parent?.node.type === "AssignmentExpression"
        ? nameOf(parent.node)
        : [],
    ),
  );
  const follows = (name: string | undefined): name is string =>
    isSwapped(name) && !replaced.has(name);

  for (const path of uses) {
    const object = code.slice(path.node.start as number, path.node.end as number);
    const member = path.field === "object" ? path.parent : undefined;
    const name = nameOf(member?.node);
    const target = targetOf(path);
    const parts = target?.type === "ObjectPattern" ? target.properties : [];
    const taken = parts.some(({ type }) => type === "RestElement") ? [] : parts.map(nameOf);
    if (member?.node.type === "MemberExpression" && follows(name) && isPassedOn(member)) {
      yield [member, forwarder(object, name)];
    } else if (taken.some(follows)) {
      const own = taken.filter(follows).map((it) => `${it}: ${forwarder(object, it)}`);
      // Another object's getters would not work on what inherits from it.
      const standIn = `{ __proto__: ${object}, ${own.join(", ")} }`;
      yield [path, `(${object} === globalThis.Math ? ${standIn} : ${object})`];
    } else if (isMath(path.node) && (member ? !name || isSwapped(name) : isPassedOn(path))) {
      yield [path, hidden(object, member?.node.type !== "MemberExpression")];
    }
  }
}

/** Gives nothing if the module needs no change. `id` is its path, with or without a query. */
export function transform(code: string, id: string): { code: string; map: SourceMap } | undefined {
  if (!USES_MATH.test(code)) return undefined;
  const file = id.replace(/\?.*/, "");
  let paths: Path[];
  try {
    paths = pathsOf(code, file);
  } catch (thrown) {
    // The bundler may know syntax that this parser does not. If not, its own error follows.
    console.warn(
      `Rollroom cannot read ${file}, so its Math may not be exact: ${messageOf(thrown)}`,
    );
    return undefined;
  }
  const text = new MagicString(code);
  for (const [path, written] of rewrites(paths, code)) {
    // After a line with no semicolon, a bracket would be read as a call.
    const guard = startsStatement(path) ? "0, " : "";
    text.update(path.node.start as number, path.node.end as number, guard + written);
  }
  if (!text.hasChanged()) return undefined;
  const map = text.generateMap({ source: file, hires: "boundary", includeContent: true });
  return { code: text.toString(), map };
}
