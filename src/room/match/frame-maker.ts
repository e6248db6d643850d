import { RollroomError } from "../../base/error.ts";
import { withBots } from "../../sim/bot-seats.ts";
import type { Emission } from "../../sim/effect.ts";
import { emptyRecord, type FrameRecord, type HookInput } from "../../sim/record.ts";
import { memberAt, type Roster } from "../../sim/roster.ts";
import type { Log } from "../../storage/context.ts";
import type { MatchParts, RoomMode } from "../mode.ts";
import type { Failure } from "../seats/answers.ts";
import type { Undo } from "./undo.ts";

export interface MadeFrame {
  readonly record: FrameRecord;
  readonly emitted: Emission[];
  /** Whether a join or a server event was taken out, which storage must hear of. */
  readonly tookOut: boolean;
  /** Whether a request went in. */
  readonly hasRequest: boolean;
}

/**
 * Makes a match's next frame. A join, a server event or a command that makes the game throw is taken
 * out, as is a command that it refuses, and the frame is made again without it. So records hold only
 * what works, and clients and replays never meet the throw or the refusal.
 */
export class FrameMaker {
  readonly #undo: Undo;
  readonly #match: MatchParts;
  readonly #mode: RoomMode;

  constructor(match: MatchParts, mode: RoomMode, undo: Undo) {
    this.#match = match;
    this.#mode = mode;
    this.#undo = undo;
  }

  /**
   * `watched`: someone is connected. `isStill`: the seats add nothing to the frame. `sleptMs`: since
   * the last one.
   *
   * @throws what the game throws anywhere else. The simulation is then of no more use.
   */
  make(watched: boolean, isStill: boolean, sleptMs: number): MadeFrame {
    const { simulation, seats, events } = this.#match;
    const frame = simulation.frame + 1;
    const asked = isStill ? emptyRecord() : seats.record(simulation.roster, frame);
    if (sleptMs) asked.sleptMs = sleptMs;
    const due = events.at(frame);
    if (due.length) asked.events.push(...due);
    const sent = asked.commands.slice();
    const before = simulation.roster;
    const others = asked.joins.length + asked.events.length;
    let failures: Map<HookInput, Failure> | undefined;
    for (;;) {
      this.#undo.prepare(asked);
      const record = withBots(simulation, asked, watched || isStill, seats.takeBotId);
      try {
        const emitted = this.#mode.step(record);
        this.#undo.made(record);
        events.committed(frame);
        const hasRequest = sent.length > 0 && this.#answer(before, sent, failures);
        const tookOut = asked.joins.length + asked.events.length < others;
        return { record, emitted, tookOut, hasRequest };
      } catch (thrown) {
        const { culprit, refusal } = simulation;
        const lists: HookInput[][] = [asked.joins, asked.events, asked.commands];
        const list = lists.find((items) => items.includes(culprit as HookInput));
        if (!(culprit && list && thrown instanceof RollroomError)) throw thrown;
        list.splice(list.indexOf(culprit), 1);
        this.#undo.undo();
        const failure =
          refusal === undefined
            ? this.#reject(culprit, frame, thrown)
            : new RollroomError("refused", refusal);
        failures = (failures ?? new Map()).set(culprit, failure);
      }
    }
  }

  /** Tells each sender what became of their commands. Returns whether a request went in. */
  #answer(
    roster: Roster,
    sent: FrameRecord["commands"],
    failures?: Map<HookInput, Failure>,
  ): boolean {
    const { seats, simulation } = this.#match;
    let hasRequest = false;
    for (const slot of new Set(sent.map((command) => command.slot))) {
      const own = sent.filter((command) => command.slot === slot);
      const outcomes = own.map((command) => failures?.get(command));
      const seat = seats.get(memberAt(roster, slot).player.id);
      if (seat?.answerCommands(simulation.frame, outcomes)) hasRequest = true;
    }
    return hasRequest;
  }

  /** Logs a throw. Returns what the sender of a command may know of it. */
  #reject(culprit: HookInput, frame: number, thrown: RollroomError): RollroomError {
    const { room, simulation, seats, events } = this.#match;
    const { game, log } = room;
    const cause = { frame, message: thrown.message, stack: Object(thrown.cause).stack };
    // What the game threw may quote what it hides.
    const why = game.mode.hidesState ? "The server's log has the cause." : thrown.message;
    if ("id" in culprit) {
      log("error", "join_rejected", { ...cause, playerId: culprit.id });
      seats.turnAway(culprit.id, new RollroomError("game_error", `The join failed. ${why}`));
    } else if ("slot" in culprit) {
      const sender = memberAt(simulation.roster, culprit.slot).player;
      const name = Object.keys(game.commands)[culprit.index];
      log("error", "command_rejected", { ...cause, playerId: sender.id, name });
    } else {
      log("error", "event_rejected", { ...cause, ...events.reject(culprit) });
    }
    return new RollroomError("game_error", `The request failed. ${why}`);
  }
}

/** Logs who joined and who left on a frame. `before` is the roster of the frame before it. */
export function logArrivals(log: Log, frame: number, record: FrameRecord, before: Roster): void {
  for (const { id, bot } of record.joins) {
    log("info", "joined", { frame, playerId: id, ...(bot && { bot }) });
  }
  for (const slot of record.leaves) {
    const { id, bot } = memberAt(before, slot).player;
    log("info", "left", { frame, playerId: id, ...(bot && { bot }) });
  }
}
