import type { Game, Player } from "./game-types.ts";
import type { Values } from "./input/layout.ts";
import { type Member, type Roster, updateMember } from "./roster.ts";

/**
 * Makes each frame's roster from the last one. It visits only the members that change, and copies
 * the list once in a frame that changes any.
 */
export class RosterEditor {
  #roster: Roster = [];
  /** Whether `#roster` was made in this frame, so that nothing shares it yet. */
  #isOwn = false;
  readonly #game: Game;
  readonly #players: Player[] = [];
  /** By slot: where its member is in the roster. An empty slot keeps a stale place. */
  readonly #places: number[] = [];
  /** The slots whose input has a press or a delta. */
  #pressing: number[] = [];

  constructor(game: Game) {
    this.#game = game;
  }

  get roster(): Roster {
    return this.#roster;
  }

  /** A list of the game's own, which it may sort or keep. */
  listPlayers(): Player[] {
    return this.#players.slice();
  }

  /** Starts the frame after `roster`'s. Its presses end, so that no hook sees one twice. */
  begin(roster: Roster): void {
    if (roster !== this.#roster) this.replace(roster);
    this.#isOwn = false;
    const pressing = this.#pressing;
    if (!pressing.length) return;
    this.#pressing = [];
    for (const slot of pressing) {
      const member = this.at(slot);
      if (member) this.update(member, this.#game.layout.carry(member.values));
    }
  }

  /** For a join, a leave or a rollback. */
  replace(roster: Roster): void {
    this.#roster = roster;
    this.#isOwn = false;
    this.#players.length = Math.min(this.#players.length, roster.length);
    if (this.#pressing.length) this.#pressing = [];
    for (let place = 0; place < roster.length; place++) this.#note(place, roster[place] as Member);
  }

  at(slot: number): Member | undefined {
    const member = this.#roster[this.#places[slot] ?? 0];
    return member?.player.slot === slot ? member : undefined;
  }

  update(
    member: Member,
    values: Values,
    connected = member.player.connected,
    hidden?: boolean,
  ): void {
    const updated = updateMember(this.#game, member, connected, values, hidden);
    if (updated === member) return;
    const roster = this.#isOwn ? (this.#roster as Member[]) : this.#roster.slice();
    const place = this.#places[member.player.slot] as number;
    roster[place] = updated;
    this.#roster = roster;
    this.#isOwn = true;
    this.#note(place, updated);
  }

  #note(place: number, { player, values }: Member): void {
    this.#players[place] = player;
    this.#places[player.slot] = place;
    if (this.#game.layout.hasMomentary(values)) this.#pressing.push(player.slot);
  }
}
