import { trimJson } from "../../room/trim.ts";
import type { MakeChecker } from "./checker.ts";

/** In every epoch that makes a frame, it has the server events whose receipts named it, and no others. */
export const events: MakeChecker = (world, report) => {
  const promised = new Map<number, string[]>();
  const describe = (name: string | undefined, json: string | undefined): string =>
    `${name} ${json ?? ""}`;
  return {
    accepted({ name, data }, { frame, duplicate }) {
      if (duplicate) return;
      const { game } = world.server;
      const json = trimJson(game, game.events[name.trim()], JSON.stringify(data) ?? "");
      promised.set(frame, [...(promised.get(frame) ?? []), describe(name.trim(), json)]);
    },
    committed({ epoch, frame, record }) {
      if (!(record.events.length || promised.has(frame))) return;
      const names = Object.keys(world.server.game.events);
      const applied = record.events.map(({ index, json }) => describe(names[index], json));
      const taken = world.server.logs.filter(
        (it) => it.event === "event_rejected" && it.frame === frame,
      ).length;
      const all = promised.get(frame) ?? [];
      // Events that the room has logged as taken out may be missing, and the rest keep their order.
      let next = 0;
      const kept = all.filter((event) => event === applied[next] && ++next);
      const wanted = all.length - kept.length <= taken ? kept : all;
      if (applied.join("\n") !== wanted.join("\n")) {
        report(`Frame ${frame} of epoch ${epoch} has the events [${applied}], not [${wanted}].`);
      }
    },
  };
};
