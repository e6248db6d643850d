// All that is not the same on two machines, or on two runs of one frame.
import type { Node } from "estree";
import type { Analysis, Fault } from "../analysis.ts";
import { isGlobalObject, keyOf, methodCall, type Tree } from "../tree.ts";

interface Kind extends Omit<Fault, "at"> {
  readonly globals?: RegExp;
  readonly modules?: RegExp;
  /** The game's `load` may use it. */
  readonly loads?: boolean;
}

const CLOCK: Kind = {
  rule: "clock",
  globals: /^(Date|performance|Temporal)$/,
  modules: /^perf_hooks$/,
  problem: "reads a clock, which moves on when a frame is simulated again",
  fix: "Count frames: ctx.frame * ctx.dt is the match's time in seconds.",
};
const LOCALE: Kind = {
  rule: "locale",
  globals: /^Intl$/,
  acrossEngines: true,
  problem: "depends on the machine's language or time zone",
  fix: "Compare strings with < and >, use a date's UTC methods, and format text in the page.",
};
/** Rollroom's entry points that are for a page, a server or a test, and not for a game. */
export const BARRED_ENTRY_POINTS: readonly string[] = [
  "client",
  "controls",
  "lobby",
  "local",
  "webtransport",
  "overlay",
  "replay",
  "cloudflare",
  "bun",
  "deno",
  "node",
  "postgres",
  "testing",
  "vite",
  "bundlers",
];
const CLIENT: Kind = {
  rule: "client",
  modules: new RegExp(`^rollroom/(${BARRED_ENTRY_POINTS.join("|")})$`),
  problem: "belongs to a page or a server, and shows what other machines do not see, such as hints",
  fix: "Keep it out of the game. Outside data comes in as input, a command or the payload.",
};
const ASYNC: Kind = {
  rule: "async",
  problem: "finishes after the frame that began it",
  fix: "Do the work within the frame, or once in the game's load.",
};

const KINDS: readonly Kind[] = [
  CLOCK,
  LOCALE,
  CLIENT,
  {
    rule: "network",
    globals: /^(fetch|WebSocket|WebTransport|XMLHttpRequest|EventSource|RTCPeerConnection)$/,
    modules: /^(https?|http2|net|tls|dgram|dns|ws|undici|axios|node-fetch|cloudflare:.*)$/,
    loads: true,
    problem: "uses the network, which answers each machine differently and late",
    fix: "Bring outside data in as the payload or a command. Fetch fixed files in the game's load.",
  },
  ...[
    { globals: /^(localStorage|sessionStorage|indexedDB|caches|cookieStore)$/ },
    { modules: /^(fs|sqlite|bun:sqlite)$/, loads: true },
  ].map((where) => ({
    ...where,
    rule: "storage",
    problem: "uses storage, which each machine has its own of",
    fix: "Keep it in the state, or pass it in as the payload or a player's data.",
  })),
  {
    rule: "timer",
    globals:
      /^(set(Timeout|Interval|Immediate)|queueMicrotask|request(AnimationFrame|IdleCallback))$/,
    modules: /^timers$/,
    loads: true,
    problem: "runs code outside any frame, where no rollback can undo it",
    fix: "Keep the frame on which it is due in the state, and compare that with ctx.frame.",
  },
  {
    rule: "random",
    globals: /^crypto$/,
    modules: /^(crypto|uuid|nanoid)$/,
    loads: true,
    problem: "gives randomness that the match's seed does not decide",
    fix: "Use Math.random or ctx.random, and for ids a counter in the state.",
  },
  {
    rule: "host",
    globals:
      /^(window|self|global|globalThis|document|navigator|location|screen|inner(Width|Height)|devicePixelRatio|matchMedia|process|Deno|Bun|Worker|BroadcastChannel|Audio(Context)?|WeakRef|FinalizationRegistry)$/,
    modules: /^(os|process|child_process|worker_threads)$/,
    loads: true,
    problem: "is not the same on the server and in every page",
    fix: "Read it in the page and send it as input or a command. To show something, emit an effect.",
  },
];

const LOCAL_TIME =
  /^([gs]et(FullYear|Month|Date|Day|Hours|Minutes)|getTimezoneOffset|to(Date|Time)?String)$/;

const fault = (at: Node, name: string, kind: Kind): Fault => ({
  ...kind,
  at,
  problem: `${name} ${kind.problem}.`,
});

/** A date that is given its time reads no clock. */
function kindOfDate(use: Node, parent: Node): Kind | undefined {
  if (parent.type === "NewExpression" && parent.callee === use) {
    return [CLOCK, undefined, LOCALE][Math.min(parent.arguments.length, 2)];
  }
  return parent.type === "BinaryExpression" || /^(UTC|parse)$/.test(keyOf(parent) ?? "")
    ? undefined
    : CLOCK;
}

function* globalUses({ tree }: Analysis): Iterable<[Node, string, Kind | undefined]> {
  for (let use of tree.globals) {
    let name: string = Object(use).name;
    const member = tree.parentOf(use);
    const key = member.type === "MemberExpression" && keyOf(member);
    // Through the global object, the language's own globals are as good as ever.
    if (isGlobalObject(name) && key && key in globalThis) [use, name] = [member, key];
    const kind = KINDS.find(({ globals }) => globals?.test(name));
    yield [use, name, name === "Date" ? kindOfDate(use, tree.parentOf(use)) : kind];
  }
}

function* importUses(tree: Tree): Iterable<[Node, unknown]> {
  for (const { source, specifiers } of tree.all("ImportDeclaration")) {
    for (const { local } of specifiers) {
      const uses = tree.variableOf(local)?.references ?? [];
      for (const { identifier } of uses) yield [identifier as Node, source.value];
    }
  }
  for (const node of tree.all("ImportExpression")) yield [node, Object(node.source).value];
  for (const node of tree.all("CallExpression")) {
    if (Object(node.callee).name === "__require") yield [node, Object(node.arguments[0]).value];
  }
}

export function* outside(analysis: Analysis): Iterable<Fault> {
  const { tree, flow } = analysis;
  const isBarred = (at: Node, kind: Kind) => !kind.loads || analysis.runs(at, "module", "play");

  for (const [at, name, kind] of globalUses(analysis)) {
    if (kind && isBarred(at, kind)) yield fault(at, name, kind);
    if (name === "Promise" && analysis.runs(at, "play")) yield fault(at, "A promise", ASYNC);
  }
  for (const [at, source] of importUses(tree)) {
    const name = `${source}`.replace(/^node:|\/promises$/g, "");
    const kind = KINDS.find(({ modules }) => modules?.test(name));
    if (kind && isBarred(at, kind)) yield fault(at, `"${source}"`, kind);
  }
  for (const fn of analysis.phases.play) {
    if (Object(fn).async) yield fault(fn, "An async function", ASYNC);
  }
  for (const at of tree.all("ImportExpression")) {
    if (analysis.runs(at, "play")) yield fault(at, "import()", ASYNC);
  }
  for (const call of tree.all("CallExpression")) {
    const method = methodCall(call);
    if (!method || flow.functionsOf(call.callee).length) continue;
    const { name, receiver } = method;
    const at = Object(call.callee).property;
    const isDate = (origin: Node) =>
      origin.type === "NewExpression" && tree.globalOf(origin.callee) === "Date";
    const isLocal = LOCAL_TIME.test(name) && flow.originsOf(receiver).some(isDate);
    if (isLocal || /^(toLocale[A-Z]|localeCompare$)/.test(name)) yield fault(at, name, LOCALE);
    if (name === "then" && analysis.runs(call, "play")) yield fault(at, "A promise", ASYNC);
    if (name === "on" && Object(call.arguments[0]).value === "hint") {
      yield fault(at, "A listener for hints", CLIENT);
    }
  }
}
