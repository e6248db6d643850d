import { fail } from "../base/error.ts";
import { shortened } from "../base/text.ts";
import { REPLAY_FORMAT } from "../storage/replay/format.ts";
import { openReplay, type Segment } from "../storage/replay/read.ts";
import { type VerifyOptions, type VerifyResult, verifyReplay } from "../testing/verify-replay.ts";
import { SCRIPT_FILE } from "./bundle.ts";
import { type Command, EXIT, readNamedFile } from "./command.ts";
import { loadGame } from "./load-game.ts";

const USAGES = { verify: "GAME_FILE REPLAY_FILE", info: "REPLAY_FILE" };
const TERMINAL_PROGRESS_MS = 200;
const LOG_PROGRESS_MS = 3000;
const SHOWN_CHARACTERS = 200;

const figure = (value: number): string => value.toLocaleString("en-US");

function clock(seconds: number): string {
  const pad = (value: number): string => `${Math.floor(value) % 60}`.padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${pad(seconds / 60)}:${pad(seconds)}`;
}

/** A replay may come from anyone, and its text must not steer the terminal. */
function print(lines: (string | false | undefined)[]): void {
  for (const line of lines) if (line) console.log(line.replace(/\p{Cc}/gu, "\ufffd"));
}

/** Silent for a short file. In a terminal it keeps to one line. */
function showProgress(): Required<VerifyOptions> & { clear(): void } {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? TERMINAL_PROGRESS_MS : LOG_PROGRESS_MS;
  let shownAtMs = performance.now();
  return {
    onProgress({ frames, totalFrames }) {
      if (performance.now() - shownAtMs < everyMs) return;
      shownAtMs = performance.now();
      const percent = Math.floor((100 * frames) / totalFrames);
      const line = `Verified ${figure(frames)} of ${figure(totalFrames)} frames (${percent}%)`;
      stderr.write(stderr.isTTY ? `\r${line}` : `${line}\n`);
    },
    clear: () => stderr.isTTY && stderr.write("\r\x1b[K"),
  };
}

function verdict(result: VerifyResult, tickRate: number): (string | false)[] {
  const { mismatch, frames, skippedFrames, lastFrame, truncated } = result;
  const remarks = [
    skippedFrames > 0 &&
      `${figure(skippedFrames)} frames were skipped: they are of another version, or were lost.`,
    truncated && `The file is truncated: it stops at frame ${lastFrame}, before its end.`,
  ];
  if (!mismatch) {
    return [`OK: ${figure(frames)} frames (${clock(frames / tickRate)}) match.`, ...remarks];
  }
  const { frame, message, comparedFrame, differences } = mismatch;
  return [
    `The first frame that differs is ${frame}, at ${clock(frame / tickRate)}.`,
    message,
    differences.length > 0 && `In the snapshot of frame ${comparedFrame}:`,
    ...differences.map(({ path, a, b }) => `  ${path}: recorded ${a}, now ${b}`),
    ...remarks,
  ];
}

async function verify(gamePath: string, replayPath: string, json: boolean): Promise<number> {
  const game = await loadGame(gamePath);
  const { onProgress, clear } = showProgress();
  const result = await verifyReplay(game, readNamedFile(replayPath), { onProgress }).finally(clear);
  if (json) console.log(JSON.stringify(result));
  else print(verdict(result, game.tickRate));
  return result.ok ? EXIT.ok : EXIT.faulty;
}

async function info(replayPath: string, json: boolean): Promise<number> {
  const bytes = readNamedFile(replayPath);
  const { header, segments, truncated } = await openReplay(bytes);
  const { roomId, seed, payload, notes } = header;
  if (json) {
    const outline = segments.map(({ section: _, runs: __, ...label }) => label);
    const file = { format: REPLAY_FORMAT, bytes: bytes.length, truncated };
    console.log(JSON.stringify({ ...file, roomId, seed, payload, notes, segments: outline }));
    return EXIT.ok;
  }
  const [first, last] = [segments[0], segments.at(-1) as Segment];
  const sum = (of: (segment: Segment) => number): number =>
    segments.reduce((total, segment) => total + of(segment), 0);
  const seconds = sum(({ frame, lastFrame, tickRate }) => (lastFrame - frame) / tickRate);
  const lost = last.lastFrame - first.frame - sum(({ frame, lastFrame }) => lastFrame - frame);
  const games = segments.map(
    ({ identity, tickRate }) => `${identity.name}, version ${identity.version}, ${tickRate} Hz`,
  );
  const rows = {
    game: [...new Set(games)].join("; then "),
    room: roomId,
    started: first.atMs === undefined ? undefined : new Date(first.atMs).toISOString(),
    length: clock(seconds),
    frames: `${first.frame} to ${last.lastFrame}${lost ? `, with ${figure(lost)} lost` : ""}`,
    snapshots: figure(segments.length),
    restarts: figure(new Set(segments.map(({ epoch }) => epoch)).size - 1),
    seed,
    payload,
    notes: JSON.stringify(notes),
    file: `${figure(bytes.length)} bytes, format ${REPLAY_FORMAT}, ${truncated ? "truncated" : "complete"}`,
  };
  print(
    Object.entries(rows).map(
      ([name, text]) => text && `${name.padEnd(11)}${shortened(text, SHOWN_CHARACTERS)}`,
    ),
  );
  return EXIT.ok;
}

export const replay: Command = {
  usage: "verify|info FILES",
  summary: "Verify a replay (verify GAME_FILE REPLAY_FILE), or describe it (info REPLAY_FILE).",
  options: { json: { help: "Print the result as JSON." } },
  async run({ positionals: [action = "", ...files], options }) {
    const [first = "", second = ""] = files;
    const isSwapped = SCRIPT_FILE.test(second) && !SCRIPT_FILE.test(first);
    if (action === "verify" && files.length === 2 && !isSwapped)
      return verify(first, second, !!options.json);
    if (action === "info" && files.length === 1) return info(first, !!options.json);
    const usages = Object.entries(USAGES).map(([name, rest]) => `rollroom replay ${name} ${rest}`);
    return fail("bad_option", `Use ${usages.join(", or ")}.`);
  },
};
