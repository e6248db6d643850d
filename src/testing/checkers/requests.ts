import { RollroomError } from "../../base/error.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import type { Command } from "../../sim/record.ts";
import { memberAt } from "../../sim/roster.ts";
import { newestState, readStoredRoom } from "../../storage/stored-room.ts";
import { commandText, type MakeChecker, sentCommandText } from "./checker.ts";

/** A command in the match's timeline, as it stands after any crashes. */
interface Applied {
  readonly frame: number;
  /** Its sender and its text. */
  readonly key: string;
  /** A request has resolved as this one. */
  isResolved: boolean;
}

/** After these a request has had no effect. */
const NO_EFFECT = ["refused", "game_error", "room_ended"];

/**
 * Each request is answered. One that resolves is in its frame, is durable by then, and is never
 * undone. None is applied twice, and none that was refused is applied at all.
 */
export const requests: MakeChecker = (world, report) => {
  const applied: Applied[] = [];
  /** By key: how often it may have been applied, whether it was sent or requested. */
  const allowed = new Map<string, number>();
  const requested = new Set<string>();
  let durableFrame = 0;

  const allow = (key: string, count: number): unknown =>
    allowed.set(key, (allowed.get(key) ?? 0) + count);
  const keyOf = (playerId: number | null, text: string): string => `player ${playerId}: ${text}`;
  const lostRows = (): boolean =>
    world.server.logs.some(({ event }) => event === "storage_gap" || event === "storage_damaged");

  /** A deploy goes on from the newest stored state, so frames alone would not do. */
  function isDurable(frame: number): boolean {
    const { storage } = world.server;
    if (frame > durableFrame && storage.rows.size) {
      const state = newestState(readStoredRoom(storage.readRoom(), () => {}));
      durableFrame = state ? snapshotFrame(state.bytes) : 0;
    }
    return frame <= durableFrame;
  }

  function resolved(key: string, frame: number): void {
    const own = applied.findLast((it) => it.frame === frame && it.key === key && !it.isResolved);
    if (own) own.isResolved = true;
    else report(`A request resolved with frame ${frame}, which lacks it (${key}).`);
    if (!isDurable(frame)) report(`A request resolved before it was durable (${key}).`);
  }

  return {
    committed({ frame, record, simulation: { game, roster } }) {
      const undone = applied.splice(applied.findLastIndex((it) => it.frame < frame) + 1);
      for (const { key, isResolved } of undone) {
        if (isResolved && !lostRows()) report(`A request was undone after it resolved (${key}).`);
      }
      for (const command of record.commands) {
        const key = keyOf(memberAt(roster, command.slot).player.id, commandText(game, command));
        applied.push({ frame, key, isResolved: false });
      }
    },

    started(_, client) {
      const [scheduler] = client.parts;
      const keyFor = (command: Command): string =>
        keyOf(client.playerId, sentCommandText(client.mode.simulation.game, command));
      const { command: enqueue } = scheduler;
      scheduler.command = (command, drawn) => {
        enqueue.call(scheduler, command, drawn);
        allow(keyFor(command), 1);
      };
      const { add } = scheduler.requests;
      scheduler.requests.add = (command, settle, send) => {
        const key = keyFor(command);
        requested.add(key);
        const watched: typeof settle = (outcome) => {
          if (!(outcome instanceof RollroomError)) resolved(key, outcome.frame);
          else if (NO_EFFECT.includes(outcome.code)) allow(key, -1);
          settle(outcome);
        };
        return add.call(scheduler.requests, command, watched, send);
      };
    },

    finish() {
      for (const { key } of applied) allow(key, -1);
      for (const key of requested) {
        if ((allowed.get(key) ?? 0) < 0) report(`A request took effect too often (${key}).`);
      }
      for (const { name, client, tabClosed } of world.players) {
        const count = tabClosed ? 0 : client?.parts[0].requests.pending.length;
        if (count) report(`${name} has ${count} requests that were never answered.`);
      }
    },
  };
};
