// Bots join and leave through records, as people do, so only whoever makes records runs this.
import { fail } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anInteger, check } from "../base/validate.ts";
import { MAX_PLAYER_DATA_BYTES } from "./limits.ts";
import type { FrameRecord } from "./record.ts";
import { parsePlayerData } from "./roster.ts";
import { runApart } from "./run-apart.ts";
import type { Simulation } from "./simulation.ts";

function fillToOf({ game, constants: { payload } }: Simulation): number {
  const { fillTo = 0 } = game.bots ?? {};
  const size = typeof fillTo === "function" ? fillTo(payload) : fillTo;
  check("bad_game", "What bots.fillTo returns", size, anInteger(0, game.maxPlayers));
  return size;
}

function jsonOf({ game, constants: { payload } }: Simulation, slot: number): string {
  const { data = {} } = game.bots ?? {};
  const value: unknown = typeof data === "function" ? data(slot, payload) : data;
  const json = toJson("bad_game", "bots.data", value, MAX_PLAYER_DATA_BYTES);
  try {
    parsePlayerData(game, json);
  } catch (thrown) {
    fail("bad_game", `Give bots.data what a player could join with. ${(thrown as Error).message}`);
  }
  return json;
}

/**
 * Adds the bots that come and go to a record of what people do. Bots come with the first person,
 * and go after the last, unless the room is `watched`. They make way for a person in their slot.
 *
 * @throws `game_error`
 */
export function withBots(
  simulation: Simulation,
  record: FrameRecord,
  watched: boolean,
  nextId: () => number,
): FrameRecord {
  const { game, roster } = simulation;
  // A deploy may have taken bots out of the game, and then the stored ones leave.
  if (!game.bots && !roster.some(({ player }) => player.bot)) return record;
  const staying = roster
    .map(({ player }) => player)
    .filter((it) => !record.leaves.includes(it.slot));
  const people = [...staying.filter((it) => !it.bot), ...record.joins].map((it) => it.slot);
  const bots = staying.filter((it) => it.bot).map((it) => it.slot);
  return runApart(simulation, "bots", () => {
    const size = people.length || (watched && roster.length) ? fillToOf(simulation) : 0;
    // Most frames: no one comes or goes, and the room has as many bots as it should.
    const isSettled = !record.joins.length && bots.length === Math.max(0, size - people.length);
    if (isSettled) return record;
    const kept = bots
      .filter((slot) => !people.includes(slot))
      .slice(0, Math.max(0, size - people.length));
    const taken = new Set([...people, ...kept]);
    const joins = [...record.joins];
    for (let slot = 0; taken.size < size; slot++) {
      if (taken.has(slot)) continue;
      taken.add(slot);
      joins.push({ slot, id: nextId(), json: jsonOf(simulation, slot), bot: true });
    }
    const leaves = [...record.leaves, ...bots.filter((slot) => !kept.includes(slot))];
    return { ...record, leaves, joins };
  });
}
