import type { MakeChecker } from "./checker.ts";

/** In every epoch that makes a frame, it has the server events whose receipts named it, and no others. */
export const events: MakeChecker = (world, report) => {
  const promised = new Map<number, string[]>();
  const describe = (name: string | undefined, json: string | undefined): string =>
    `${name} ${json ?? ""}`;
  return {
    accepted({ name, data }, { frame, duplicate }) {
      if (duplicate) return;
      promised.set(frame, [
        ...(promised.get(frame) ?? []),
        describe(name.trim(), JSON.stringify(data)),
      ]);
    },
    committed({ epoch, frame, record }) {
      const names = Object.keys(world.server.game.events);
      const applied = record.events.map(({ index, json }) => describe(names[index], json));
      const wanted = promised.get(frame) ?? [];
      if (applied.join("\n") !== wanted.join("\n")) {
        report(`Frame ${frame} of epoch ${epoch} has the events [${applied}], not [${wanted}].`);
      }
    },
  };
};
