import { WebSocket } from "ws";
import { fail, RollroomError } from "../../base/error.ts";
import { counted } from "../../base/text.ts";
import type { ClientRoom, Stats } from "../../client-sdk/types.ts";
import { type JoinOptions, joinRoom } from "../../page/join.ts";
import { prepare } from "../../sim/game.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf, Generator, type Random } from "../../sim/math/random.ts";
import { randomInput } from "../../testing/bot.ts";
import { playerDataFor } from "../../testing/sync/data.ts";
import { OPTIONS, settingsOf, spelling } from "../check/settings.ts";
import { type Command, EXIT, integerOption, type Option } from "../command.ts";
import { GAME_FILES, loadGame, usualGameFile } from "../load-game.ts";
import { DEFAULT_ROOM, readAddress } from "./address.ts";

const MAX_SECONDS = 1_000_000;
const THINK_MS = 100;
/** Each time that a bot thinks: a few changes a second, as a person makes. */
const CHANGE_CHANCE = 0.3;

/** Joins one bot after another, until there are `count` or the room is full. */
async function seat(
  game: Game,
  count: number,
  options: () => JoinOptions,
  bots: ClientRoom[],
): Promise<void> {
  try {
    while (bots.length < count) bots.push(await joinRoom(game, options()));
  } catch (thrown) {
    if (!(thrown instanceof RollroomError)) throw thrown;
    const advice = thrown.code === "unauthorized" ? " Bots take one with --token." : "";
    if (thrown.code !== "room_full" || !bots.length)
      fail("bad_option", `A bot could not join: ${thrown.message}${advice}`);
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

function report(bots: ClientRoom[]): number {
  const total = (name: Exclude<keyof Stats, "transport" | "loss">) =>
    bots.reduce((sum, { stats }) => sum + stats[name], 0);
  const figures = [
    `${counted(total("inputs"), "input")} (${total("lateInputs")} late)`,
    counted(total("rollbacks"), "rollback"),
    counted(total("reconnects"), "reconnect"),
    counted(total("desyncs"), "desync"),
  ];
  console.log(`${figures.join(", ")}. Round trip: ${Math.round(total("rttMs") / bots.length)} ms.`);
  const errors = new Set(bots.flatMap(({ error }) => error?.message ?? []));
  for (const message of errors) console.error(`A bot was closed: ${message}`);
  return errors.size || total("desyncs") ? EXIT.faulty : EXIT.ok;
}

export const bots: Command = {
  usage: "URL",
  summary: "Fill a room with headless players who press keys at random.",
  options: {
    game: {
      value: "FILE",
      help: `The game that the server runs. Default: ${GAME_FILES.join(", ")}.`,
    },
    room: { value: "ID", help: `Default: the room in the URL, or else "${DEFAULT_ROOM}".` },
    count: { value: "N", help: "How many bots. Default: one fewer than maxPlayers." },
    seconds: { value: "N", help: "How long they play. Default: until Ctrl-C." },
    token: { value: "TEXT", help: "For the server's authorize." },
    "player-data": OPTIONS["player-data"] as Option,
  },
  async run(args) {
    const { positionals, options } = args;
    if (positionals.length !== 1)
      fail("bad_option", "Name one server: rollroom bots localhost:8787");
    const address = readAddress(positionals[0] as string, options.room?.at(-1));
    const seconds = integerOption(args, "seconds", MAX_SECONDS);
    const game = await loadGame(
      options.game?.at(-1) ??
        usualGameFile() ??
        fail("bad_option", "Bots run the game, as pages do. Name its file with --game."),
    );
    await prepare(game);
    const count = integerOption(args, "count", game.maxPlayers) ?? Math.max(1, game.maxPlayers - 1);
    const random = new Generator().restore(checkpointOf(`${Math.random()}`));
    const playerData = playerDataFor(game, settingsOf(args).sync, random, spelling);
    const common = {
      ...address,
      token: options.token?.at(-1)?.trim(),
      WebSocket: WebSocket as never,
    };

    const seated: ClientRoom[] = [];
    try {
      await seat(game, count, () => ({ ...common, data: JSON.parse(playerData()) }), seated);
      const full = seated.length < count ? ", which is now full" : "";
      console.log(
        `${counted(seated.length, "bot")} in room "${address.roomId}"${full}. Ctrl-C to stop.`,
      );
      await play(game, seated, random, seconds);
      return report(seated);
    } finally {
      for (const bot of seated) bot.leave();
      // The command exits next, and a seat whose goodbye was not sent stays taken.
      await new Promise((wake) => setTimeout(wake, THINK_MS));
    }
  },
};
