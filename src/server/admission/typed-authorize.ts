// Types alone: they check the `data` that `authorize` returns against the game's `playerData`.
//
// That data goes through the parser, so it may well be `unknown`, as a token's claims are. An option
// of a plain type would refuse that. These refuse only data that has nothing in common with the
// parser's result. For a parser that renames or converts fields, give the data as `unknown`.
import type { Access, Decision } from "./access.ts";

export type AnyDecision = Decision | PromiseLike<Decision>;

type DataIn<Answer> = Answer extends { readonly data?: infer Data } ? NonNullable<Data> : never;

/** The fields whose given type has nothing in common with the wanted one. */
type Clashing<Given, Wanted> = {
  [Name in keyof Given & keyof Wanted]: [NonNullable<Given[Name]> & Wanted[Name]] extends [never]
    ? [NonNullable<Given[Name]>] extends [never]
      ? never
      : Name
    : never;
}[keyof Given & keyof Wanted];

type Misfit<Given, Wanted> = Given extends object
  ? [keyof Given] extends [never]
    ? never
    : [keyof Given & keyof Wanted] extends [never]
      ? keyof Given
      : Clashing<Given, Wanted>
  : never;

/** An `authorize` option whose `Answer` is inferred, and fits a game whose players have `Data`. */
export type TypedAuthorize<Env, Data, Answer> = {
  authorize?: (access: Access<Env>) => Answer;
} & (unknown extends Data
  ? unknown
  : [Misfit<DataIn<Awaited<Answer>>, Data>] extends [never]
    ? unknown
    : { authorize?: { fieldsThatDoNotFitPlayerData: Misfit<DataIn<Awaited<Answer>>, Data> } });
