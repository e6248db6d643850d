import { encodeSnapshot } from "../../protocol/snapshot.ts";
import { stateIntervalMs } from "../../storage/journal.ts";
import { GOES_BACK, type MakeChecker } from "./checker.ts";

/** By when a running room has stored a frame, and delivered its effects, if its state is small. */
const DELIVERED_WITHIN_S = 3;
const EXCUSES = [...GOES_BACK, "effects_dropped"];

/** `onEffect` hears of each effect that it names, in order, and of none that a crash takes back. */
export const deliveries: MakeChecker = ({ options, server }, report) => {
  /** Those of the frames that still stand. */
  const emitted: { name: string; frame: number }[] = [];
  /** Where in `emitted` each key that was heard belongs. */
  const places = new Map<string, number>();
  let lastKey: string | undefined;
  /** Measured once the next effect is overdue. */
  let stateBytes = 0;
  const overdueS = (frame: number): number =>
    (frame - (emitted[places.size]?.frame ?? frame)) / server.game.tickRate - DELIVERED_WITHIN_S;
  const complain = (problem: string): void => {
    if (!server.logs.some(({ event }) => EXCUSES.includes(event))) report(problem);
  };
  return {
    committed({ frame, emitted: all, simulation }) {
      if (!options.onEffect) return;
      while ((emitted.at(-1)?.frame ?? -1) >= frame) emitted.pop();
      if (emitted.length < places.size) {
        complain(`onEffect heard of frame ${frame} or a later one, which a crash took back.`);
      }
      for (const { name } of all) {
        if (Object.hasOwn(options.onEffect, name)) emitted.push({ name, frame });
      }
      if (!stateBytes && overdueS(frame) > 0) {
        stateBytes = encodeSnapshot(server.game, simulation).length;
      }
    },
    delivering(name, { key, frame }) {
      const place = places.get(key) ?? places.size;
      const due = emitted[place];
      places.set(key, place);
      lastKey = key;
      stateBytes = 0;
      if (due?.name !== name || due.frame !== frame) {
        const wanted = due ? `"${due.name}" of frame ${due.frame}` : "nothing";
        complain(`onEffect heard of "${name}" of frame ${frame}, when ${wanted} was due.`);
      }
    },
    finish() {
      const next = emitted[places.size];
      const isDown = server.logs.some(
        (it) => it.event === "on_effect_failed" && it.key === lastKey,
      );
      if (!next || isDown || !server.runner?.room.running) return;
      if (1000 * overdueS(server.lastCommit.frame) > stateIntervalMs(stateBytes)) {
        complain(`onEffect never heard of "${next.name}" of frame ${next.frame}.`);
      }
    },
  };
};
