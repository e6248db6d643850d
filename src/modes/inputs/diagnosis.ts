import type { Desync } from "../../client-sdk/types.ts";
import { MAX_DIFFERENCES } from "../../protocol/limits.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Moment } from "../../sim/moment.ts";

const MAX_TEXT_LENGTH = 120;

const isContainer = (value: unknown): value is object => Object(value) === value;

const entriesOf = (value: object): Map<unknown, unknown> =>
  value instanceof Map ? value : new Map(Object.entries(value instanceof Set ? [...value] : value));

const clip = (text: string): string => text.slice(0, MAX_TEXT_LENGTH);

const show = (value: unknown): string =>
  isContainer(value) ? "{...}" : Object.is(value, -0) ? "-0" : clip(`${value}`);

/** Where two copies of one frame differ. sim/state/diff.ts says more, in thrice the bytes. */
export function diagnose({ store }: Game, room: Moment, client: Moment): Desync["differences"] {
  const found: Desync["differences"] = [];
  const seen = new Set<object>();
  function compare(path: string, a: unknown, b: unknown): void {
    if (Object.is(a, b) || found.length >= MAX_DIFFERENCES) return;
    if (!(isContainer(a) && isContainer(b))) {
      found.push({ path: clip(path), room: show(a), client: show(b) });
    } else if (!seen.has(b)) {
      seen.add(b);
      const [inA, inB, before] = [entriesOf(a), entriesOf(b), found.length];
      for (const key of new Set([...inA.keys(), ...inB.keys()])) {
        const name = show(key);
        const step =
          a instanceof Map ? `.get(${name})` : /^\d/.test(name) ? `[${name}]` : `.${name}`;
        compare(path + step, inA.get(key), inB.get(key));
      }
      // The order of keys is state too.
      const keys = (of: typeof inA): string => [...of.keys()].map(show).join();
      if (found.length === before) compare(`${path} keys`, keys(inA), keys(inB));
    }
  }
  const inspect = ({ state }: Moment): unknown => store.inspect?.(state) ?? state;
  compare("state", inspect(room), inspect(client));
  compare("random", `${room.checkpoint}`, `${client.checkpoint}`);
  return found;
}
