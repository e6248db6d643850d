// Types alone: what the server's `log` option is given. docs/operating.md explains warnings and errors.
import type { ErrorCode } from "../../base/error.ts";
import type { GameTypes, MessagesIn } from "../../sim/game-types.ts";

type NameIn<Declared> = [keyof Declared] extends [never] ? string : keyof Declared & string;

interface WithMessage {
  readonly message: string;
}

interface Thrown extends WithMessage {
  readonly stack?: string;
}

interface OnFrame {
  readonly frame: number;
}

interface OfUser {
  /** From `authorize`, if it gave one. */
  readonly userId?: string;
}

interface OfPlayer extends OnFrame, OfUser {
  readonly playerId: number;
}

interface LogDetails<T extends GameTypes> {
  created: unknown;
  deleted: unknown;
  expired: unknown;
  gave_way: unknown;
  joined: OfPlayer & { readonly bot?: true };
  left: OfPlayer & { readonly bot?: true };
  kicked: OfUser & {
    readonly playerId: number | null;
    readonly by: "game" | "server";
    readonly ban: boolean;
  };
  ban_dropped: WithMessage & OfUser & { readonly playerId: number };
  socket_closed: WithMessage & OfUser & { readonly code: ErrorCode; readonly playerId?: number };
  restored: OnFrame & { readonly epoch: number };
  migrated: OnFrame & { readonly from: number; readonly to: number };
  rules_changed: OnFrame & WithMessage;
  desync: OnFrame & OfUser & { readonly playerId: number | null };
  desync_explained: LogDetails<T>["desync"] & {
    readonly comparedFrame: number | null;
    readonly differences: readonly { path: string; room: string; client: string }[];
  };
  game_error: Thrown & OnFrame;
  join_rejected: Thrown & OfPlayer;
  command_rejected: Thrown & OfPlayer & { readonly name: NameIn<T["commands"]> };
  event_rejected: Thrown &
    OnFrame & { readonly name: NameIn<T["events"]>; readonly key: string | null };
  event_dropped: WithMessage & OnFrame;
  effects_dropped: WithMessage & { readonly count: number };
  on_effect_failed: Thrown &
    OnFrame & { readonly name: NameIn<T["effects"]>; readonly key: string };
  on_end_failed: Thrown;
  message_rejected: Thrown &
    OfUser & { readonly playerId: number; readonly name: NameIn<MessagesIn<T>> };
  on_message_failed: LogDetails<T>["message_rejected"];
  authorize_failed: WithMessage & { readonly action?: string };
  overloaded: WithMessage & { readonly frameMs: number };
  unattended: WithMessage & OnFrame;
  state_growing: WithMessage & OnFrame & { readonly bytes: number };
  storage_damaged: { readonly document: string };
  storage_gap: OnFrame & WithMessage;
  storage_failed: Thrown;
  storage_salvaged: WithMessage;
  storage_not_rebuilt: WithMessage;
  room_incompatible: WithMessage;
  room_corrupt: WithMessage;
  replay_failed: Thrown;
  server_error: Thrown;
  queue_failed: WithMessage & { readonly queue: string };
  queue_payload_failed: LogDetails<T>["queue_failed"];
  object_failed: WithMessage & { readonly code: ErrorCode };
  jurisdiction_ignored: WithMessage;
  proxy_undeclared: WithMessage;
  upstream_lost: WithMessage;
  upstream_returned: { readonly downMs: number };
  database_lost: WithMessage;
  database_returned: LogDetails<T>["upstream_returned"];
  lease_lost: WithMessage;
  process_unreachable: WithMessage;
  handed_over: { readonly count: number };
  repeated: { readonly of: string; readonly count: number };
}

interface EntryOf<Event> {
  readonly level: "info" | "warn" | "error";
  readonly event: Event;
  /** "" where it is about no one room. */
  readonly roomId: string;
  readonly [detail: string]: unknown;
}

/** One line of the server's log, whose details follow from its `event`. None holds a token or a secret. */
export type LogEntry<T extends GameTypes = GameTypes> = {
  [Event in keyof LogDetails<T>]: EntryOf<Event> & LogDetails<T>[Event];
}[keyof LogDetails<T>];
