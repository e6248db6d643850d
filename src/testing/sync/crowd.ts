import { withBots } from "../../sim/bot-seats.ts";
import type { Game } from "../../sim/game-types.ts";
import type { InputField } from "../../sim/input/fields.ts";
import type { ViewStamp } from "../../sim/input/stamp.ts";
import { STAMP_STEPS } from "../../sim/input/stamp.ts";
import type { Random } from "../../sim/math/random.ts";
import { type Command, emptyRecord, type FrameRecord, recordInput } from "../../sim/record.ts";
import type { Member, Roster } from "../../sim/roster.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { timeOf } from "../../sim/sleep.ts";
import type { OutsideData } from "./data.ts";

// Chances per frame.
const JOIN = 1 / 4;
const LEAVE = 1 / 200;
const DISCONNECT = 1 / 100;
const RECONNECT = 1 / 15;
const HIDE = 1 / 150;
const SHOW = 1 / 15;
const COMMAND = 1 / 20;
const EVENT = 1 / 30;
/** A sleep with no deadline lasts up to this long. */
const LONG_SLEEP_MS = 7 * 86_400_000;
/** Of sleeps with one. */
const SLEEPS_THROUGH = 1 / 10;
/** Players take these in turn, so that some mash and some hold a key long enough to get somewhere. */
const CHANGE = [1 / 10, 1 / 40, 1 / 3];
/** Everybody leaves on every frame that is a multiple of this, since empty rooms have own bugs. */
const EXODUS_FRAMES = 1000;

/** For the first half of each such stretch, people leave their seats to the bots. */
const BOT_CYCLE_FRAMES = 400;

function anyValue({ min, max, neutral }: InputField, random: Random): number {
  if (max - min === 1) return random.int(min, max);
  return random.pick([min, max, neutral, random.int(min, max), random.int(min, max)]);
}

/** Makes up one match's records, one call for each frame. They are ones that a room could commit. */
export function crowd(
  { layout, rewind, tickRate }: Game,
  size: number,
  data: OutsideData,
  random: Random,
): (simulation: Simulation) => FrameRecord {
  let nextId = 1;
  const happens = (chance: number): boolean => random.next() < chance;
  const somebody = (roster: Roster, chance: number): Member | undefined =>
    roster.length && happens(chance) ? random.pick(roster) : undefined;

  function perhaps(sources: OutsideData["commands"], chance: number): Command[] {
    const source = sources.length && happens(chance) && random.pick(sources);
    return source ? [{ index: source.index, json: source.json() }] : [];
  }

  /** Each player is drawn up to a second back. */
  function anyStamp(roster: Roster): ViewStamp {
    const delay = (): number => random.int(STAMP_STEPS, STAMP_STEPS * tickRate);
    return [delay(), ...roster.flatMap(({ player }) => [player.id, delay()])];
  }

  function play(record: FrameRecord, member: Member, roster: Roster): void {
    const change = CHANGE[member.player.id % CHANGE.length] as number;
    const values = layout
      .carry(member.values)
      .map((value, i) =>
        happens(change) ? anyValue(layout.fields[i] as InputField, random) : value,
      );
    const commands = perhaps(data.commands, COMMAND);
    const isStamped = rewind?.isListed({ values, commands }, member.values);
    recordInput(record, layout, member, values, commands, isStamped ? anyStamp(roster) : undefined);
  }

  /** Mostly something wakes the match early, so that a game outlasts its first deadline. */
  function anySleep(simulation: Simulation, untilMs: number): number {
    const leftMs = Math.min(Math.ceil(untilMs - timeOf(simulation, 1)), LONG_SLEEP_MS);
    return happens(SLEEPS_THROUGH) ? leftMs : Math.floor(leftMs * random.next() ** 8);
  }

  return (simulation) => {
    const frame = simulation.frame + 1;
    const roster = simulation.roster.filter(({ player }) => !player.bot);
    const record = emptyRecord();
    const untilMs = simulation.sleep?.untilMs;
    const sleptMs = untilMs === undefined ? 0 : anySleep(simulation, untilMs);
    if (sleptMs) record.sleptMs = sleptMs;
    const isQuiet = simulation.game.bots?.fillTo && frame % BOT_CYCLE_FRAMES < BOT_CYCLE_FRAMES / 2;
    const places = isQuiet ? 1 : size;
    const leaver = somebody(roster, roster.length > places ? JOIN : LEAVE);
    const dropped = somebody(roster, DISCONNECT);
    const taken = new Set<number>();
    for (const member of roster) {
      const { slot, connected, hidden } = member.player;
      if (member === leaver || frame % EXODUS_FRAMES === 0) {
        record.leaves.push(slot);
        continue;
      }
      taken.add(slot);
      const flips = connected ? member === dropped : happens(RECONNECT);
      if (flips) record.links.push(slot);
      if (happens(hidden ? SHOW : HIDE)) record.hides = [...(record.hides ?? []), slot];
      if (connected !== flips) play(record, member, roster);
      else if (!simulation.game.bots?.takeOver)
        recordInput(record, layout, member, layout.release(member.values));
    }
    // More at once into a large room, so that any room fills in about the same time.
    const arrivals = frame === 1 || happens(JOIN) ? random.int(1, Math.ceil(size / 4)) : 0;
    for (let slot = 0; slot < places && record.joins.length < arrivals; slot++) {
      if (!taken.has(slot)) record.joins.push({ slot, id: nextId++, json: data.playerData() });
    }
    record.events.push(...perhaps(data.events, EVENT));
    return withBots(simulation, record, false, () => nextId++);
  };
}
