// Who is in the match. A roster is immutable, so a copy of a simulation shares it.
import { malformed } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { deepFreeze } from "../base/json.ts";
import { firstWhere } from "../base/search.ts";
import { isObject } from "../base/validate.ts";
import type { Game, Player } from "./game-types.ts";
import type { Values } from "./input/layout.ts";
import { parse } from "./parser.ts";

/** Who takes a slot. */
export interface Join {
  readonly slot: number;
  readonly id: number;
  /** The player's data. */
  readonly json: string;
  /** From 1. Equal for those who queued together. */
  readonly party?: number | undefined;
  readonly bot?: boolean | undefined;
}

export interface Member {
  /** What game code sees. */
  readonly player: Player;
  /** `player.data` as it was sent. */
  readonly json: string;
  /** `player.input` as it was sent. */
  readonly values: Values;
}

/** In id order. */
export type Roster = readonly Member[];

export function parsePlayerData({ playerData }: Game, json: string): unknown {
  const data = parse("bad_data", "the player's data", playerData, json);
  if (!(playerData || isObject(data))) fail("bad_data", "A player's data must be an object.");
  return deepFreeze(data);
}

export function createMember(
  game: Game,
  { id, slot, json, party, bot = false }: Join,
  connected = true,
  values = game.layout.neutral,
): Member {
  const data = parsePlayerData(game, json);
  const input = game.layout.toInput(values);
  // A game may copy a player into its state, whose hash must not change with fields that it never uses.
  const player = {
    id,
    slot,
    data,
    input,
    connected,
    ...(party && { party }),
    ...((bot || game.bots) && { bot }),
  };
  return { player: Object.freeze(player), json, values };
}

export function updateMember(
  game: Game,
  member: Member,
  connected: boolean,
  values: Values,
  hidden = member.player.hidden,
): Member {
  const { player, json } = member;
  if (values === member.values && connected === player.connected && !hidden === !player.hidden)
    return member;
  const input = game.layout.toInput(values);
  // Field by field, since spreading a frozen object takes several times as long.
  const { id, slot, data, party, bot } = player;
  const updated: Player = { id, slot, data, input, connected };
  if (party) Object.assign(updated, { party });
  if (bot !== undefined) Object.assign(updated, { bot });
  if (hidden) Object.assign(updated, { hidden });
  return { player: Object.freeze(updated), json, values };
}

/** `connected` and `hidden` as one number, for hashes and snapshots. */
export const presenceOf = ({ connected, hidden }: Player): number => +connected + (hidden ? 2 : 0);

export const withPresence = (
  game: Game,
  member: Member,
  presence: number,
  values: Values,
): Member => updateMember(game, member, !!(presence & 1), values, presence > 1);

export function memberOf(roster: Roster, id: number | null | undefined): Member | undefined {
  const member = roster[firstWhere(roster, ({ player }) => player.id >= (id ?? 0))];
  return member?.player.id === id ? member : undefined;
}

export const memberAt = (roster: Roster, slot: number): Member =>
  roster.find(({ player }) => player.slot === slot) ?? malformed(`slot ${slot} is empty`);
