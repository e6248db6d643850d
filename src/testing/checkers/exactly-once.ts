import { fieldOf } from "../../base/validate.ts";
import type { Client } from "../../client-sdk/client.ts";
import { trimJson } from "../../room/trim.ts";
import type { MakeChecker } from "./checker.ts";

/** One client's presses and commands in one epoch: made, minus dropped, minus applied. */
interface Ledger {
  readonly name: string;
  readonly client: Client;
  readonly owed: Map<string, number>;
  /** A reset or a reload may take unsettled inputs with it. */
  covered: boolean;
}

const recordedKey = (name: string, json: string): string => `the command ${name} ${json}`;

/** Each press and command is applied once, reported dropped, or covered by a reset. */
export const exactlyOnce: MakeChecker = (world, report) => {
  const ledgers: Ledger[] = [];
  /** By epoch and player id. */
  const current = new Map<string, Ledger>();
  const ids = new Map<number, number>();
  const presses = (): string[] =>
    Object.keys(world.server.game.input).filter(
      (name) => world.server.game.input[name]?.kind === "press",
    );

  function commandKey(name: PropertyKey, data: unknown): string {
    const { game } = world.server;
    const json = trimJson(game, game.commands[name as string], JSON.stringify(data) ?? "");
    return recordedKey(name as string, json);
  }

  function book(ledger: Ledger | undefined, what: string, count: number): void {
    const owed = (ledger?.owed.get(what) ?? 0) + count;
    ledger?.owed.set(what, owed);
    if (owed < 0)
      report(
        `${ledger?.name ?? "Nobody"} had ${what} applied or dropped more often than it was made.`,
      );
  }

  return {
    committed({ epoch, record }) {
      const { layout, commands } = world.server.game;
      const ledgerAt = (slot: number): Ledger | undefined =>
        current.get(`${epoch} ${ids.get(slot)}`);
      for (const { slot, id } of record.joins) ids.set(slot, id);
      for (const { slot, patch } of record.inputs) {
        for (const name of presses())
          if (patch[layout.names.indexOf(name)]) book(ledgerAt(slot), name, -1);
      }
      for (const { slot, index, json } of record.commands) {
        const name = Object.keys(commands)[index] as string;
        book(ledgerAt(slot), recordedKey(name, json), -1);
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
          if (count > 0) report(`${name} lost ${what} ${count} times, untold.`);
      }
    },
  };
};
