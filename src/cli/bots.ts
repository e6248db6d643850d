import { WebSocket } from "ws";
import { fail, RollroomError } from "../base/error.ts";
import { counted } from "../base/text.ts";
import type { ClientRoom, Stats } from "../client-sdk/types.ts";
import { type JoinOptions, joinRoom } from "../page/join.ts";
import { isPassing } from "../protocol/closing.ts";
import type { Game } from "../sim/game-types.ts";
import type { Random } from "../sim/math/random.ts";
import { randomInput } from "../testing/bot.ts";
import { readAddress } from "./address.ts";
import { type Command, EXIT, integerOption } from "./command.ts";
import { LoopMonitor } from "./loop-monitor.ts";
import { MAX_SECONDS, PLAYER_OPTIONS, playersOf } from "./players.ts";

/** The starter's room. */
const DEFAULT_ROOM = "lobby";
const THINK_MS = 100;
/** Each time that a bot thinks: a few changes a second, as a person makes. */
const CHANGE_CHANCE = 0.3;

const overloadOf = ({ length }: ClientRoom[]): string =>
  `This process cannot keep up with ${counted(length, "bot")}, since each runs the whole game as a page does. Late inputs and lost sockets are then its own doing, and not the server's. Use a lower --count, or test the server with rollroom load, whose clients simulate nothing.`;

/** Whether a client that falls behind, or silent, can bring this on itself. */
const comesOfStalls = ({ code }: RollroomError): boolean =>
  isPassing(code) || code === "connection_lost" || code === "seat_expired";

/** Joins one bot after another, until there are `count` or the room is full. */
async function seat(
  game: Game,
  count: number,
  options: () => JoinOptions,
  bots: ClientRoom[],
): Promise<void> {
  let monitor = new LoopMonitor();
  try {
    while (bots.length < count) {
      bots.push(await joinRoom(game, options()));
      // The first joins were light, and would hide that the last is not.
      monitor.stop();
      monitor = new LoopMonitor();
    }
  } catch (thrown) {
    if (!(thrown instanceof RollroomError)) throw thrown;
    if (bots.length && comesOfStalls(thrown) && monitor.read().overloaded) {
      fail("bad_option", overloadOf(bots));
    }
    const advice = thrown.code === "unauthorized" ? " Bots take one with --token." : "";
    if (thrown.code !== "room_full" || !bots.length)
      fail("bad_option", `A bot could not join: ${thrown.message}${advice}`);
  } finally {
    monitor.stop();
  }
}

/** Until the time is up, Ctrl-C is pressed, or the room has closed on every bot. */
function play(game: Game, bots: ClientRoom[], random: Random, seconds?: number): Promise<void> {
  const endMs = performance.now() + 1000 * (seconds ?? Infinity);
  return new Promise((done) => {
    const stop = (): void => done(clearInterval(timer));
    const timer = setInterval(() => {
      const playing = bots.filter(({ status }) => status !== "closed");
      for (const bot of playing) {
        if (random.next() < CHANGE_CHANCE) bot.setInput(randomInput(game.input, random));
      }
      if (!playing.length || performance.now() >= endMs) stop();
    }, THINK_MS);
    process.once("SIGINT", stop).once("SIGTERM", stop);
  });
}

function report(bots: ClientRoom[], isOverloaded: boolean): number {
  const total = (name: Exclude<keyof Stats, "transport" | "loss">) =>
    bots.reduce((sum, { stats }) => sum + stats[name], 0);
  const figures = [
    `${counted(total("inputs"), "input")} (${total("lateInputs")} late)`,
    counted(total("rollbacks"), "rollback"),
    counted(total("reconnects"), "reconnect"),
    counted(total("desyncs"), "desync"),
  ];
  console.log(`${figures.join(", ")}. Round trip: ${Math.round(total("rttMs") / bots.length)} ms.`);
  if (isOverloaded) console.error(overloadOf(bots));
  const closings = bots.flatMap(({ error }) => error ?? []);
  const faults = closings.filter((error) => !(isOverloaded && comesOfStalls(error)));
  const errors = new Set(faults.map(({ message }) => message));
  for (const message of errors) console.error(`A bot was closed: ${message}`);
  if (errors.size || total("desyncs")) return EXIT.faulty;
  return closings.length ? EXIT.trouble : EXIT.ok;
}

export const bots: Command = {
  usage: "URL",
  summary: "Fill a room with headless players who press keys at random.",
  options: {
    ...PLAYER_OPTIONS,
    room: { value: "ID", help: `Default: the room in the URL, or else "${DEFAULT_ROOM}".` },
    count: { value: "N", help: "How many bots. Default: one fewer than maxPlayers." },
    seconds: { value: "N", help: "How long they play. Default: until Ctrl-C." },
    token: { value: "TEXT", help: "For the server's authorize." },
  },
  async run(args) {
    const { positionals, options } = args;
    if (positionals.length !== 1)
      fail("bad_option", "Name one server: rollroom bots localhost:8787");
    const { url, roomId = DEFAULT_ROOM } = readAddress(
      positionals[0] as string,
      options.room?.at(-1),
    );
    const seconds = integerOption(args, "seconds", MAX_SECONDS);
    const { game, random, playerData } = await playersOf(args);
    const count = integerOption(args, "count", game.maxPlayers) ?? Math.max(1, game.maxPlayers - 1);
    const common = {
      url,
      roomId,
      token: options.token?.at(-1)?.trim(),
      WebSocket: WebSocket as never,
    };

    const seated: ClientRoom[] = [];
    try {
      await seat(game, count, () => ({ ...common, data: JSON.parse(playerData()) }), seated);
      const full = seated.length < count ? ", which is now full" : "";
      console.log(`${counted(seated.length, "bot")} in room "${roomId}"${full}. Ctrl-C to stop.`);
      const monitor = new LoopMonitor();
      await play(game, seated, random, seconds);
      return report(seated, monitor.read().overloaded);
    } finally {
      for (const bot of seated) bot.leave();
      // The command exits next, and a seat whose goodbye was not sent stays taken.
      await new Promise((wake) => setTimeout(wake, THINK_MS));
    }
  },
};
