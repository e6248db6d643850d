import type { Step } from "./wire/precision.ts";

/**
 * One level of a state, as its field names and the values below them. The names are `string` where
 * the type may not show them all: in `any`, and in an instance, which may be of a subclass.
 */
type Level<T> = unknown extends T
  ? [string, never]
  : T extends string | number | bigint | boolean | null | undefined | ArrayBufferView
    ? [never, never]
    : T extends ReadonlyMap<infer Key, infer Item>
      ? [never, Key | Item]
      : T extends readonly (infer Item)[] | ReadonlySet<infer Item>
        ? [never, Item]
        : T extends { readonly columns: infer Columns; rowOf(handle: number): number }
          ? [keyof Columns, never]
          : [keyof T] extends [never]
            ? [string, never]
            : [Extract<T[keyof T], (...args: never) => unknown>] extends [never]
              ? [keyof T, T[keyof T]]
              : [string, never];

/** The names of the fields anywhere in `T`. The depth is bounded, since a type may hold itself. */
type FieldNames<T, Found = never, Depth extends 0[] = []> = [T] extends [never]
  ? Found
  : Depth["length"] extends 24
    ? Found
    : FieldNames<Level<T>[1], Found | Level<T>[0], [...Depth, 0]>;

/** Distributing over `T` lets a function that is generic in its game name any field. */
type Fields<T> = T extends { state: infer State }
  ? Record<FieldNames<State> & (string | number), unknown>
  : never;

/** One step for all numbers, or a step for each field name, which holds for all below that field. */
export type PrecisionOf<T> = Step | { readonly [Name in keyof Fields<T>]?: Step };
