import { logArrivals } from "./frame-maker.ts";
import type { HashCadence } from "./hash-cadence.ts";
import type { LoopParts } from "./parts.ts";

/**
 * Makes a match's next frame final: steps the game, then journals the frame, publishes it, and stores
 * what may not wait. `isRunning`: the clock asked for it. `isStill`: the seats add nothing to it.
 *
 * @throws what the game throws.
 */
export function commitFrame(
  match: LoopParts,
  hashes: HashCadence,
  isRunning: boolean,
  isStill: boolean,
): void {
  const { simulation, seats, connections, mode, sleep, activity, removals, maker } = match;
  const { journal, deliveries, durability } = match;
  const { port, clock, log } = match.room;
  const before = simulation.roster;
  const frame = simulation.frame + 1;
  connections.removeClosed();
  const { record, emitted, tookOut, hasRequest } = maker.make(
    connections.peers.size > 0,
    isStill,
    sleep.takeSleptMs(),
  );
  if (isRunning && sleep.isUsed) sleep.committed(record);
  activity.committed(record, frame);
  const { result } = simulation;
  const tellsBackend =
    emitted.length > 0 && emitted.some(({ name }) => port.backend.effects.includes(name));
  const committed = { record, hash: hashes.hashAfter(record, hasRequest || tellsBackend) };
  journal.append(committed);
  if (hasRequest) durability.requestApplied();
  if (tellsBackend) deliveries.effects.add(frame, emitted);
  mode.publish(committed);
  port.committed?.(journal.meta.epoch, simulation, committed, emitted);

  const seatsChanged = record.joins.length || record.leaves.length;
  if (seatsChanged) logArrivals(log, frame, record, before);
  const kicked = simulation.kicks.length > 0 && removals.byGame(simulation);
  if (result !== null) {
    seats.grace.matchHasEnded = true;
    journal.update({ end: { frame, result, atMs: clock.wallMs, delivered: false } });
    // Before the write, so that no crash leaves an end stored and nothing to deliver it.
    deliveries.setAlarm();
  }
  if (result !== null) durability.secureMatch();
  else if (seatsChanged || kicked || tookOut) durability.secureChanges();
  durability.secureRequests();
  if (kicked) removals.tell();
}
