import { checkpointOf, Generator } from "../../src/sim/math/random.ts";

/** Where a buffer doubles, a length takes another byte, or a datagram, a chunk or a row is full. */
const EDGES = [1000, 2000, 3 << 15, ...Array.from({ length: 20 }, (_, i) => 64 << i)];
/** A value shares its buffer with a header, so the size that fills one is somewhat under its edge. */
const HEADER_BYTES = [8, 24, 64, 600];

const ASCII = [..."abcdefghijklmnopqrstuvwxyz0123456789 "];
const WELL_FORMED = [
  "😀",
  "👩‍👩‍👧",
  "日",
  "本",
  "é",
  "\ufeff",
  "\ufffd",
  "\u2028",
  '"',
  "\\",
  "\n",
  "\0",
];
/** The letters keep the two halves from making a pair. */
const LONE_SURROGATES = ["\ud83dx", "x\ude00"];
const ALPHABETS = [ASCII, ASCII, ["😀", "🎮"], WELL_FORMED, [...WELL_FORMED, ...LONE_SURROGATES]];
/** A longer text repeats itself, which is quicker than drawing it. */
const PERIOD_BYTES = 5000;

/** What a text takes in JSON, without its quotes. */
export const bytesOf = (text) => Buffer.byteLength(JSON.stringify(text)) - 2;
const PIECE_BYTES = new Map(ALPHABETS.flat().map((piece) => [piece, bytesOf(piece)]));

/** A generator that also draws sizes and content. No size is over `ceilingBytes`. */
export class Dice extends Generator {
  #ceilingBytes;

  constructor(seed, ceilingBytes = Infinity) {
    super();
    this.restore(checkpointOf(seed));
    this.#ceilingBytes = ceilingBytes;
  }

  chance(share) {
    return this.next() < share;
  }

  /** From 0 to `limit`: often one of those two, often near an edge, or else of any magnitude. */
  size(limit) {
    const most = Math.min(limit, this.#ceilingBytes);
    const kind = this.next();
    if (kind < 0.05) return 0;
    if (kind < 0.15) return most - this.pick([0, 0, 1]);
    if (kind < 0.5) return Math.floor((most + 1) ** this.next());
    // The larger of two, since seeds with a low ceiling try the small edges anyway.
    const edges = EDGES.filter((edge) => edge <= Math.max(most, 64));
    const edge = Math.max(this.pick(edges), this.pick(edges));
    return Math.min(most, edge + 2 - this.int(0, Math.min(edge, this.pick(HEADER_BYTES))));
  }

  /** A text that takes up to `limitBytes` as JSON. */
  text(limitBytes) {
    return this.textOf(this.size(limitBytes - 2));
  }

  /** A text of 1 to `limit` UTF-16 units, which may be cut in the middle of an emoji. */
  name(limit) {
    const length = Math.max(1, this.size(limit));
    return this.textOf(6 * length).slice(0, length);
  }

  /** A text for which `bytesOf` gives `size`. */
  textOf(size) {
    const head = size >= 3 && this.chance(0.15) ? "\ufeff" : "";
    const tail = size >= 9 && this.chance(0.15) ? "\ud83d" : "";
    const left = size - bytesOf(head + tail);
    const alphabet = this.pick(ALPHABETS);
    const periods = Math.floor(left / PERIOD_BYTES);
    const body = periods ? this.#spell(alphabet, PERIOD_BYTES).repeat(periods) : "";
    return head + body + this.#spell(alphabet, left % PERIOD_BYTES) + tail;
  }

  /** Bytes that do not compress. */
  bytesOf(size) {
    const words = new Uint32Array(Math.ceil(size / 4)).map(() => this.word());
    return new Uint8Array(words.buffer.slice(0, size));
  }

  #spell(alphabet, size) {
    const pieces = [];
    for (let left = size; left > 0; ) {
      const piece = this.pick(alphabet);
      const fits = PIECE_BYTES.get(piece) <= left;
      pieces.push(fits ? piece : "a");
      left -= fits ? PIECE_BYTES.get(piece) : 1;
    }
    return pieces.join("");
  }
}
