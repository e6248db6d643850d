import { fail, RollroomError } from "../../base/error.ts";
import { aBoolean, anInteger, aString, checkFields, optional } from "../../base/validate.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { KickOptions } from "../../sim/game-types.ts";
import type { StoredKick } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import { MAX_BANS, MAX_REASON_LENGTH, REMEMBERED_KICKS } from "../limits.ts";
import { sameSecret } from "./claims.ts";
import { aUserId, type Grant } from "./grant.ts";

/** Whom to remove from a room: by `playerId` or by `userId`. */
export type KickRequest = (
  | { readonly playerId: number; readonly userId?: undefined }
  | { readonly userId: string; readonly playerId?: undefined }
) &
  KickOptions;

export interface KickReceipt {
  /** Whose seat was taken away. Null when a user with no seat was banned. */
  readonly playerId: number | null;
}

export interface AdminKickReceipt extends KickReceipt {
  readonly userId: string | undefined;
}

/** @throws `bad_request` */
export function checkKick(request: KickRequest): void {
  checkFields("bad_request", "kick", request, {
    playerId: optional(anInteger(1)),
    userId: optional(aUserId),
    reason: optional(aString),
    ban: optional(aBoolean),
  });
  if ((request.playerId === undefined) === (request.userId === undefined)) {
    fail("bad_request", "A kick needs a playerId or a userId, and not both.");
  }
}

interface Who {
  readonly secret?: string;
  readonly userId?: string | undefined;
}

type Kicked = Omit<StoredKick, "order">;

export const kickedError = ({ reason }: Kicked): RollroomError =>
  new RollroomError("kicked", reason || "You were removed from this room.");

export const bannedError = ({ reason }: Kicked): RollroomError =>
  new RollroomError("banned", reason || "You are banned from this room.");

/** Who was kicked from a room, and who may not come back. */
export class Kicks {
  readonly #journal: Journal;
  readonly #bans: StoredKick[];
  /** So that a page which missed its kick hears of it when it reconnects. */
  readonly #recent: StoredKick[];

  constructor(journal: Journal, stored?: Pick<StoredRoom, "bans" | "kicks">) {
    this.#journal = journal;
    this.#bans = [...(stored?.bans ?? [])];
    this.#recent = [...(stored?.kicks ?? [])];
  }

  /** Oldest first. None is ever lifted. */
  get bans(): readonly StoredKick[] {
    return this.#bans;
  }

  get canBan(): boolean {
    return this.#bans.length < MAX_BANS;
  }

  isBanned({ secret = "", userId }: Who): boolean {
    return this.#bans.some((it) =>
      userId === undefined ? it.secret === secret : it.userId === userId,
    );
  }

  /** It goes into the journal's next write. */
  add(who: Who, why = "", ban = false): Kicked {
    const { secret = "", userId } = who;
    const reason = why.slice(0, MAX_REASON_LENGTH);
    const kicked = { secret, reason, ...(userId !== undefined && { userId }) };
    const list = ban ? this.#bans : this.#recent;
    const stored = { ...kicked, order: (list.at(-1)?.order ?? 0) + 1 };
    list.push(stored);
    if (this.#recent.length > REMEMBERED_KICKS) this.#recent.shift();
    const name = ban ? `ban:${stored.order}` : `kick:${stored.order % REMEMBERED_KICKS}`;
    this.#journal.put(name, stored);
    return kicked;
  }

  /** @throws `banned` */
  checkWatcher(userId: string | undefined): void {
    const ban = this.#bans.find((it) => userId !== undefined && it.userId === userId);
    if (ban) throw bannedError(ban);
  }

  /**
   * A ban holds for its user. Where either side has no user, the key of the seat stands in.
   *
   * @throws `banned`, or `kicked` for a page that wants back the seat that it was kicked from.
   */
  check({ secret, returning }: Hello, { userId }: Grant, hasSeat: boolean): void {
    const ban = this.#bans.find((it) =>
      it.userId !== undefined && userId !== undefined
        ? it.userId === userId
        : sameSecret(secret, it.secret),
    );
    const kick = ban ?? this.#recent.findLast((it) => !hasSeat && sameSecret(secret, it.secret));
    if (kick && returning) throw kickedError(kick);
    if (ban) throw bannedError(ban);
  }
}
