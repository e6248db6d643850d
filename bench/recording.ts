// What people did with their hands in a first-person shooter: read from a file, or made up.
import { checkpointOf, Generator } from "../src/sim/math/random.ts";
import { type Options, readText } from "./benchmark.ts";

/** The rate of a recording's frames. */
export const RECORDING_HZ = 35;
const COLUMNS = ["frame", "player", "forward", "strafe", "turn", "buttons"] as const;
/** A run, and the fastest that `forward` and `strafe` go. */
const FULL_MOVE = 50;
/** `turn` is in these parts of a circle. */
const TURN_STEPS = 256;
const MAX_FRAMES = 2 * 3600 * RECORDING_HZ;
const MAX_PLAYERS = 16;

type Row = Record<(typeof COLUMNS)[number], number>;

export interface Hands {
  /** From -1 to 1. */
  readonly forward: number;
  readonly strafe: number;
  /** In radians. */
  readonly heading: number;
  readonly fire: boolean;
}

export const INPUTS_OPTION = {
  value: "FILE",
  help: `A CSV of ${COLUMNS.join(", ")}. Default: made-up input.`,
};

export class Recording {
  readonly name: string;
  readonly durationMs: number;
  /** For each player, each frame. */
  readonly #tracks: Hands[][];

  /** A row holds until that player's next. */
  constructor(name: string, rows: readonly Row[]) {
    const frames = rows.reduce((last, row) => Math.max(last, row.frame), 0) + 1;
    this.name = name;
    this.durationMs = (1000 * frames) / RECORDING_HZ;
    const players = [...new Set(rows.map((row) => row.player))].sort((a, b) => a - b);
    this.#tracks = players.map((player) => {
      const changes = new Map(rows.filter((r) => r.player === player).map((r) => [r.frame, r]));
      let held = { forward: 0, strafe: 0, turn: 0, buttons: 0 };
      let heading = 0;
      return Array.from({ length: frames }, (_, frame) => {
        held = changes.get(frame) ?? held;
        heading += (2 * Math.PI * held.turn) / TURN_STEPS;
        const [forward, strafe] = [held.forward / FULL_MOVE, held.strafe / FULL_MOVE];
        return { forward, strafe, heading, fire: held.buttons % 2 === 1 };
      });
    });
  }

  /** It loops. Players beyond those recorded repeat them, from another moment. */
  at(player: number, timeMs: number): Hands {
    const track = this.#tracks[player % this.#tracks.length] as Hands[];
    const skipped = 997 * Math.floor(player / this.#tracks.length);
    return track[(Math.floor((timeMs * RECORDING_HZ) / 1000) + skipped) % track.length] as Hands;
  }
}

/** Columns come in any order, and what is above their header is skipped. */
function parse(text: string): Row[] {
  const lines = text.split(/\r\n?|\n/);
  const cellsOf = (line: string, separator: string): string[] =>
    line.split(separator).map((cell) => cell.replace(/^[\s"']+|[\s"']+$/g, "").toLowerCase());
  for (const [at, line] of lines.entries()) {
    const separator = /[,;\t|]/.exec(line)?.[0] ?? ",";
    const places = COLUMNS.map((name) => cellsOf(line, separator).indexOf(name));
    if (places.includes(-1)) continue;
    return lines.slice(at + 1).flatMap((line, i) => {
      const cells = cellsOf(line, separator);
      const picked = places.map((place) => cells[place] ?? "");
      return cells.some(Boolean) ? [parseRow(picked, at + i + 2)] : [];
    });
  }
  throw new Error(`The inputs need a header with the columns ${COLUMNS.join(", ")}.`);
}

function parseRow(cells: string[], lineNumber: number): Row {
  const entries = COLUMNS.map((name, i) => {
    const [least, most] = {
      frame: [0, MAX_FRAMES],
      player: [0, MAX_PLAYERS],
      forward: [-FULL_MOVE, FULL_MOVE],
      strafe: [-FULL_MOVE, FULL_MOVE],
      turn: [-TURN_STEPS / 2, TURN_STEPS / 2],
      buttons: [0, 255],
    }[name] as [number, number];
    // A decimal comma is let through, but not what may be a thousands separator.
    const text = `${cells[i]}`.replace("−", "-").replace(/,(0{1,2})$/, ".$1");
    const value = text && !/\.\d{3}$/.test(text) ? Number(text) : NaN;
    if (Number.isInteger(value) && value >= least && value <= most) return [name, value];
    throw new Error(
      `Line ${lineNumber} of the inputs: ${name} must be a whole number from ${least} to ${most}, not "${cells[i]}".`,
    );
  });
  return Object.fromEntries(entries);
}

/** Four players on keyboard and mouse: keys are held for a while, and the mouse moves in bursts. */
function madeUp(): Row[] {
  const random = new Generator().restore(checkpointOf("recording"));
  const now = (perSecond: number): boolean => random.next() < perSecond / RECORDING_HZ;
  return [0, 1, 2, 3].flatMap((player) => {
    const held = { forward: 0, strafe: 0, buttons: 0 };
    let sweep = 0;
    return Array.from({ length: 120 * RECORDING_HZ }, (_, frame) => {
      if (now(2)) held.forward = random.pick([-50, 0, 50, 50]);
      if (now(2)) held.strafe = random.pick([-40, 0, 0, 40]);
      if (now(1)) held.buttons = random.pick([0, 0, 1]);
      sweep = now(2) ? random.int(-8, 8) : 0.85 * sweep;
      return { frame, player, ...held, turn: Math.round(sweep) };
    });
  });
}

export function recordingOf({ inputs }: Options): Recording {
  if (inputs === undefined) return new Recording("made-up input", madeUp());
  const rows = parse(readText(inputs));
  if (!rows.length) throw new Error("The inputs have a header and no rows.");
  return new Recording("recorded input", rows);
}
