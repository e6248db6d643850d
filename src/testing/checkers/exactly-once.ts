import { fieldOf } from "../../base/validate.ts";
import type { Client } from "../../client-sdk/client.ts";
import { commandText, type MakeChecker, sentCommandText } from "./checker.ts";

/** One client's presses and commands in one epoch: made, minus dropped, minus applied. */
interface Ledger {
  readonly name: string;
  readonly client: Client;
  readonly owed: Map<string, number>;
  /** A reset or a reload may take unsettled inputs with it. */
  covered: boolean;
}

/** Each press and command is applied once, reported dropped, or covered by a reset. */
export const exactlyOnce: MakeChecker = (world, report) => {
  const ledgers: Ledger[] = [];
  /** By epoch and player id. */
  const current = new Map<string, Ledger>();
  const ids = new Map<number, number>();
  /** A record does not say which commands were requests, so any like one is left to their checker. */
  const requested = new Set<string>();
  const presses = (): string[] =>
    Object.keys(world.server.game.input).filter(
      (name) => world.server.game.input[name]?.kind === "press",
    );

  function commandKey(name: PropertyKey, data: unknown): string {
    const { game } = world.server;
    const index = Object.keys(game.commands).indexOf(name as string);
    return sentCommandText(game, { index, json: JSON.stringify(data) ?? "" });
  }

  function book(ledger: Ledger | undefined, what: string, count: number): void {
    if (requested.has(what)) return;
    const owed = (ledger?.owed.get(what) ?? 0) + count;
    ledger?.owed.set(what, owed);
    if (owed < 0)
      report(
        `${ledger?.name ?? "Nobody"} had ${what} applied or dropped more often than it was made.`,
      );
  }

  return {
    committed({ epoch, record }) {
      const { game } = world.server;
      const { layout } = game;
      const ledgerAt = (slot: number): Ledger | undefined =>
        current.get(`${epoch} ${ids.get(slot)}`);
      for (const { slot, id } of record.joins) ids.set(slot, id);
      for (const { slot, patch } of record.inputs) {
        for (const name of presses())
          if (patch[layout.names.indexOf(name)]) book(ledgerAt(slot), name, -1);
      }
      for (const command of record.commands) {
        book(ledgerAt(command.slot), commandText(game, command), -1);
      }
    },

    started(player, client) {
      const { name } = player;
      const open = (): Ledger => {
        const opened = { name, client, owed: new Map(), covered: false };
        ledgers.push(opened);
        return opened;
      };
      let ledger = open();
      client.on("reset", () => {
        ledger.covered = true;
        ledger = open();
      });
      client.on("status", (status) => {
        // A welcome may come after the user's other device has taken the seat, and had its own.
        if (status !== "connected" || player.connection?.closedByServer) return;
        const key = `${client.confirmed.epoch} ${client.playerId}`;
        const before = current.get(key);
        if (before && before !== ledger) before.covered = true;
        current.set(key, ledger);
      });
      client.on("dropped", ({ input, commands }) => {
        for (const press of presses()) if (fieldOf(Object(input), press)) book(ledger, press, -1);
        for (const command of commands) book(ledger, commandKey(command.name, command.data), -1);
      });

      // Counted where the user's code comes in.
      const { setInput, send } = client;
      client.setInput = (input) => {
        const open = client.status !== "closed";
        const made = presses().filter((press) => open && fieldOf(Object(input), press));
        // Booked first, since an overflow is reported from inside the call.
        for (const press of made) book(ledger, press, 1);
        try {
          setInput.call(client, input);
        } catch (refusal) {
          for (const press of made) book(ledger, press, -1);
          throw refusal;
        }
      };
      client.send = (command, data) => {
        send.call(client, command, data);
        book(ledger, commandKey(command, data), 1);
      };
      const [{ requests }] = client.parts;
      const { add } = requests;
      requests.add = (command, ...rest) => {
        requested.add(sentCommandText(client.mode.simulation.game, command));
        return add.call(requests, command, ...rest);
      };
    },

    finish() {
      for (const { name, client, owed, covered } of ledgers) {
        if (
          covered ||
          client.status === "closed" ||
          !world.players.some((it) => it.client === client && !it.tabClosed)
        )
          continue;
        for (const [what, count] of owed)
          if (count > 0 && !requested.has(what))
            report(`${name} lost ${what} ${count} times, untold.`);
      }
    },
  };
};
