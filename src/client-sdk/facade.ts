import { fail } from "../base/error.ts";
import type { Client } from "./client.ts";
import type { ClientRoom } from "./types.ts";

/**
 * What a page is handed in place of `inner`: its named fields and methods, then `more`, and nothing
 * else. They need no `this`, so they work when taken off it, and inside any proxy. They stand on its
 * prototype, so a store that walks or freezes it never reaches a live state.
 */
export function facadeOf<T, Field extends keyof T, Method extends keyof T, More extends object>(
  inner: T,
  fields: readonly Field[],
  methods: readonly Method[],
  more: More,
): Pick<T, Field | Method> & More {
  // Vue makes nothing with a tag reactive, and so leaves the states alone too.
  const members: PropertyDescriptorMap = { [Symbol.toStringTag]: { value: "Rollroom" } };
  for (const name of fields) members[name] = { get: () => inner[name] };
  for (const name of methods) {
    const value = (...args: unknown[]): unknown => Reflect.apply(inner[name] as never, inner, args);
    members[name] = { value, writable: true };
  }
  return Object.create(
    Object.create({}, { ...members, ...Object.getOwnPropertyDescriptors(more) }),
  );
}

/** Registered, since a page may have two copies of Rollroom: the single file, and a bundled part. */
const CLIENT = /* @__PURE__ */ Symbol.for("rollroom.client");

/** The room as a page sees it. */
export const roomOf = <More extends object>(client: Client, more: More): ClientRoom & More =>
  facadeOf(
    client,
    [
      "id",
      "playerId",
      "status",
      "error",
      "resumeKey",
      "level",
      "confirmed",
      "predicted",
      "timeMs",
      "stats",
    ],
    [
      "view",
      "viewDelayMs",
      "setInput",
      "send",
      "request",
      "sendMessage",
      "on",
      "onEffect",
      "disconnect",
      "leave",
    ],
    // A function, which no proxy looks into.
    Object.defineProperty(more, CLIENT, { value: () => client }),
  );

/** The client behind a room, whatever proxy is around that. @throws `bad_option` */
export const clientOf = (room: unknown): Client =>
  Object(room)[CLIENT]?.() ?? fail("bad_option", "The first argument must be what joinRoom gave.");
