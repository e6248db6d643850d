import { fail } from "../../base/error.ts";
import { counted } from "../../base/text.ts";
import { pause } from "../../base/timers.ts";
import { randomKey } from "../../page/tab.ts";
import { MAX_TOKEN_LENGTH } from "../../protocol/limits.ts";
import { tidyName } from "../../protocol/lobby.ts";
import { readAddress } from "../address.ts";
import { jsonIn } from "../check/settings.ts";
import { type Arguments, type Command, integerOption, readNamedFile } from "../command.ts";
import { LoopMonitor } from "../loop-monitor.ts";
import { MAX_SECONDS, PLAYER_OPTIONS, playersOf } from "../players.ts";
import { progress, report } from "./report.ts";
import { type Plan, Run } from "./run.ts";
import { randomScripts, scriptOf } from "./script.ts";

/** About as many ports as one machine has for one server. */
const MAX_PLAYERS = 60_000;
const DEFAULTS = { players: 100, seconds: 30, ramp: 200 };
const PROGRESS_MS = 2000;
/** The command exits next, and a seat whose goodbye was not sent stays taken. */
const GOODBYE_MS = 200;

function tokensOf({ options }: Arguments, players: number): (player: number) => string | undefined {
  const [text, path] = [options.token?.at(-1)?.trim(), options["token-file"]?.at(-1)];
  if (text !== undefined && path !== undefined) {
    fail("bad_option", "Give --token or --token-file, not both.");
  }
  const lines = path === undefined ? undefined : new TextDecoder().decode(readNamedFile(path));
  if (lines?.includes("\0")) fail("bad_option", `${path} is not UTF-8 text. Save it as UTF-8.`);
  const tokens = lines?.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  if (tokens && tokens.length < players) {
    const has = `${path} has ${counted(tokens.length, "token")}`;
    fail("bad_option", `${has}, and there are ${players} players. Put one on a line for each.`);
  }
  if ((tokens ?? [text ?? ""]).some(({ length }) => length > MAX_TOKEN_LENGTH)) {
    fail("bad_option", `A token may have up to ${MAX_TOKEN_LENGTH} characters.`);
  }
  return (player) => tokens?.[player] ?? text?.replaceAll("{n}", `${player + 1}`);
}

/** Where the players go, and the same in words. */
function placeOf(args: Arguments, players: number, maxPlayers: number): [Plan["place"], string] {
  const { positionals, options } = args;
  const named = (options.room ?? [undefined]).flatMap(
    (room) => readAddress(positionals[0] as string, room).roomId ?? [],
  );
  const queue = options.queue?.at(-1);
  const perRoom = integerOption(args, "per-room", maxPlayers);
  if ([queue !== undefined, named.length, perRoom].filter(Boolean).length > 1) {
    fail("bad_option", "Choose one of --queue, --per-room, and rooms named by --room or the URL.");
  }
  if (queue !== undefined) {
    const name = tidyName(queue) || fail("bad_option", "--queue needs a queue's name.");
    return [name, `the queue "${name}"`];
  }
  if (named.length) {
    const roomOf = (player: number, match: number) =>
      match ? undefined : named[player % named.length];
    return [roomOf, counted(named.length, "room")];
  }
  const size = perRoom ?? maxPlayers;
  // Its own, so that several runs can load one server.
  const prefix = `load-${randomKey().slice(0, 6)}`;
  return [
    (player, match) => `${prefix}-${Math.floor(player / size) + 1}-${match + 1}`,
    `${counted(Math.ceil(players / size), "new room")}, from "${prefix}-1-1" on`,
  ];
}

/** Shows progress until the time is up, Ctrl-C is pressed, or no player is left. */
async function watch(run: Run, seconds: number): Promise<void> {
  const startMs = performance.now();
  let recent = new LoopMonitor();
  const timer = setInterval(() => {
    console.error(progress(run, (performance.now() - startMs) / 1000, recent.read()));
    recent.stop();
    recent = new LoopMonitor();
  }, PROGRESS_MS);
  await Promise.race([
    run.ramped.then(() => pause(1000 * seconds)),
    run.emptied,
    new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop)),
  ]);
  clearInterval(timer);
}

export const load: Command = {
  usage: "URL",
  summary: "Test a server with thousands of players who simulate nothing.",
  options: {
    players: { value: "N", help: `How many. Default: ${DEFAULTS.players}.` },
    "per-room": { value: "N", help: "Players in each new room. Default: maxPlayers." },
    queue: { value: "NAME", help: "Find matches in this queue, and make no rooms." },
    room: { value: "ID", help: "Join this room, and make no others. Repeat it for more." },
    seconds: {
      value: "N",
      help: `How long they play once all have set out. Default: ${DEFAULTS.seconds}.`,
    },
    ramp: { value: "N", help: `How many set out each second. Default: ${DEFAULTS.ramp}.` },
    script: { value: "FILE", help: "Steps in JSON that each repeats. Default: random input." },
    token: { value: "TEXT", help: "For the server's authorize. {n} is the player's number." },
    "token-file": { value: "FILE", help: "The same, with a line for each player." },
    ...PLAYER_OPTIONS,
  },
  async run(args) {
    const { positionals, options } = args;
    if (positionals.length !== 1) {
      fail("bad_option", "Name one server: rollroom load localhost:8787");
    }
    const { url } = readAddress(positionals[0] as string);
    const players = integerOption(args, "players", MAX_PLAYERS) ?? DEFAULTS.players;
    const seconds = integerOption(args, "seconds", MAX_SECONDS) ?? DEFAULTS.seconds;
    const joinsPerSecond = integerOption(args, "ramp", MAX_PLAYERS) ?? DEFAULTS.ramp;
    const tokenOf = tokensOf(args, players);
    const { game, random, playerData } = await playersOf(args);
    const [place, where] = placeOf(args, players, game.maxPlayers);
    const path = options.script?.at(-1);
    const given = path === undefined ? undefined : scriptOf(game, jsonIn(path), path);
    const nextScript = given ? () => given : randomScripts(game, random);
    const own = Array.from({ length: players }, (_, player) => ({
      token: tokenOf(player),
      json: playerData(),
      script: nextScript(),
    }));

    console.error(`${counted(players, "player")} for ${where}, at ${url}. Ctrl-C to stop.`);
    const monitor = new LoopMonitor();
    const run = new Run({ url, game, players: own, joinsPerSecond, place });
    await watch(run, seconds);
    const { text, code } = report(run, monitor.read());
    run.stop();
    console.log(`\n${text}`);
    await pause(GOODBYE_MS);
    return code;
  },
};
