import { links, simulate } from "rollroom/testing";
import game from "../../examples/arena/game.ts";
import { arenaInputOf } from "../arena-hands.ts";
import type { Row } from "../benchmark.ts";
import type { Recording } from "../recording.ts";

const SECONDS = 60;

/** Cloudflare's list prices for Durable Objects, in dollars. Outgoing messages are free. */
const PRICE = { hour: 0.0058, row: 1 / 1e6, incomingMessage: 0.15 / 1e6 / 20 };

const dollars = (amount: number): string => `$${amount.toFixed(4)}`;

async function costOf(count: number, recording: Recording): Promise<Row> {
  let row: Row = {};
  const { problems } = await simulate(game, {
    link: links.cable,
    script(world) {
      const players = Array.from({ length: count }, () => world.join({ play: false }));
      world.run(1000);
      const before = world.status().figures;
      for (let frame = 0; frame < SECONDS * game.tickRate; frame++) {
        for (const [i, { room }] of players.entries()) {
          room.setInput(arenaInputOf(recording.at(i, world.timeMs)));
        }
        world.run(1000 / game.tickRate);
      }
      const after = world.status().figures;
      const rate = (figure: "rowsWritten" | "messagesReceived" | "bytesSent"): number =>
        (after[figure] - before[figure]) / SECONDS;
      const rows = 3600 * rate("rowsWritten") * PRICE.row;
      const messages = 3600 * rate("messagesReceived") * PRICE.incomingMessage;
      row = {
        players: count,
        "rows/s": rate("rowsWritten").toFixed(2),
        "messages in/s": rate("messagesReceived").toFixed(0),
        "bytes/s to a player": (rate("bytesSent") / count).toFixed(0),
        duration: dollars(PRICE.hour),
        rows: dollars(rows),
        messages: dollars(messages),
        "room-hour": dollars(PRICE.hour + rows + messages),
      };
    },
  });
  if (problems.length) throw new Error(problems.join("\n"));
  return row;
}

export async function roomCost(recording: Recording): Promise<Row[]> {
  return [await costOf(2, recording), await costOf(game.maxPlayers, recording)];
}
