// A producer of hints: it spectates a room, and posts a caption when there is something to say.
import { createHash } from "node:crypto";
import { argv, env, exit } from "node:process";
import { joinRoom } from "rollroom/client";
import { WebSocket } from "ws";
import game from "./game.ts";
import { WINNING_SCORE } from "./rules/round.ts";

const USAGE = 'Usage: HINT_SECRET=... npm run commentator -- "http://localhost:8787/?room=friday"';
/** A caption that comes later than this is no longer news. */
const FRESH_FRAMES = 3 * game.tickRate;
/** Time to read one. */
const PAUSE_FRAMES = 2 * game.tickRate;
const STREAK = 3;

function quit(message: string): never {
  console.error(message);
  exit(1);
}

const link = argv[2]?.trim() ?? "";
const { origin, searchParams } = URL.canParse(link) ? new URL(link) : quit(USAGE);
const roomId = searchParams.get("room") || quit(`The address names no room. ${USAGE}`);
const secret = env.HINT_SECRET?.trim() || quit(`HINT_SECRET is not set. ${USAGE}`);
const room = await joinRoom(game, { url: origin, roomId, spectate: true, WebSocket }).catch(
  (error: Error) => quit(error.message),
);

async function post(text: string, frame: number): Promise<void> {
  const payload = { text };
  const response = await fetch(`${origin}/rooms/${encodeURIComponent(roomId)}/hints`, {
    method: "POST",
    headers: { authorization: `Bearer ${secret}`, "content-type": "application/json" },
    body: JSON.stringify({
      channel: "commentary",
      matchId: roomId,
      frameObserved: frame,
      producer: "arena-commentator",
      determinism: "ignored_by_rollback",
      expiresAtFrame: frame + FRESH_FRAMES,
      payloadHash: `sha256:${createHash("sha256").update(JSON.stringify(payload)).digest("hex")}`,
      payload,
    }),
  });
  const answer = await response.text();
  if (response.status === 403) quit("The server refused the hint. Give it the same HINT_SECRET.");
  console.log(`${text} ${answer}`);
}

let quietUntilFrame = 0;

function say(text: string, urgent = false): void {
  const { frame } = room.confirmed;
  if (frame < quietUntilFrame && !urgent) return;
  quietUntilFrame = frame + PAUSE_FRAMES;
  // No retry: by then there is something newer to say.
  post(text, frame).catch((error: Error) => console.error(`Not posted: ${error.message}`));
}

/** By ship: its wrecks of others since it was last wrecked itself. */
const streaks = new Map<number, number>();

room.onEffect("wrecked", {
  confirm(_, { ship, by }) {
    const { ships, round } = room.confirmed.state;
    const [victor, victim] = [ships.get(by), ships.get(ship)];
    const [streak, ended] = [(streaks.get(by) ?? 0) + 1, streaks.get(ship) ?? 0];
    streaks.set(by, streak).delete(ship);
    if (!victor || !victim || round.state === "over") return;
    if (victor.score === WINNING_SCORE - 1) say(`${victor.name} needs just one more.`, true);
    else if (ended >= STREAK) say(`${victor.name} ends ${victim.name}'s run of ${ended}.`);
    else if (streak >= STREAK) say(`That is ${streak} in a row for ${victor.name}.`);
    else say(`${victor.name} takes down ${victim.name}.`);
  },
});

room.onEffect("victory", {
  confirm(_, { name }) {
    streaks.clear();
    say(`The round goes to ${name}.`, true);
  },
});

let hadPlayers = false;
room.on("confirmed", ({ state }) => {
  const ships = [...state.ships.values()];
  const hasPlayers = ships.some(({ id }) => id > 0);
  if (hasPlayers && !hadPlayers) say(`In the arena: ${ships.map(({ name }) => name).join(", ")}.`);
  if (hadPlayers && !hasPlayers) room.leave();
  hadPlayers = hasPlayers;
});
// A restored room may be at an earlier frame.
room.on("reset", () => {
  quietUntilFrame = 0;
});
room.on("status", () => room.error && quit(room.error.message));
console.log(`Watching "${roomId}".`);
