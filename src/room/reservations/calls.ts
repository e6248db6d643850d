import type { RoomContext } from "../context.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { answerInquiry, holdRematch, planRematch } from "./answers.ts";
import type { RoomKind } from "./inquiry.ts";

export const kindOf = ({ exists, journal }: Lifecycle): RoomKind =>
  !exists ? "none" : journal?.meta.placement?.coded ? "coded" : "named";

/** All that the lobby may ask of a room. Each is harmless to repeat, and takes and gives JSON. */
export const LOBBY_CALLS = {
  inquire: answerInquiry,
  planRematch,
  holdRematch,
  kind: (_: RoomContext, life: Lifecycle, __: null) => kindOf(life),
};

type Calls = typeof LOBBY_CALLS;

export type LobbyCall<Name extends keyof Calls = keyof Calls> = {
  [N in Name]: { readonly name: N; readonly argument: Parameters<Calls[N]>[2] };
}[Name];

export type LobbyAnswer<Call extends LobbyCall> = ReturnType<Calls[Call["name"]]>;

/** Whether the call makes the room if that does not exist. */
export const wouldCreate = (call: LobbyCall): boolean =>
  call.name === "holdRematch" || (call.name === "inquire" && !!call.argument.create);
