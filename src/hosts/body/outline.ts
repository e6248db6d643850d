const [QUOTE, BACKSLASH, COMMA, COLON, LETTER_U] = [0x22, 0x5c, 0x2c, 0x3a, 0x75];
/** With this bit set, `[` is `{` and `]` is `}`. */
const CURLY = 0x20;
const [OPEN, CLOSE] = [0x7b, 0x7d];

/** No body that a route takes has more fields, so the rest need no place. */
const MAX_FIELDS = 16;

/** Offsets of one `"name": value` of the outermost object. */
export interface Field {
  readonly start: number;
  readonly colon: number;
  readonly end: number;
}

/**
 * Measures JSON text piece by piece, and builds nothing. Parsing a megabyte of `[{},{},…]` takes
 * twenty times as long and as much memory, so a stranger's body is judged by its outline first.
 * It does not check that the text is JSON.
 */
export class Outline {
  /** The same JSON, written compactly, would take at least this much. */
  leastBytes = 0;
  maxDepth = 0;
  readonly fields: Field[] = [];
  #offset = 0;
  #depth = 0;
  #inString = false;
  #inNumber = false;
  /** Bytes left of an escape in a string; -1 just after its backslash. */
  #escape = 0;
  #start = 0;
  #colon = 0;

  add(bytes: Uint8Array): void {
    let least = 0;
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i] as number;
      if (this.#escape) {
        this.#escape = this.#escape > 0 ? this.#escape - 1 : byte === LETTER_U ? 4 : 0;
      } else if (this.#inString) {
        least++;
        if (byte === QUOTE) this.#inString = false;
        else if (byte === BACKSLASH) this.#escape = -1;
      } else if (byte === COMMA || byte === COLON || byte === QUOTE || isBracket(byte)) {
        least++;
        this.#inNumber = false;
        this.#punctuate(byte, this.#offset + i);
      } else if (byte > 0x20 && !this.#inNumber) {
        // However long it is written, a number may come to one digit.
        least++;
        this.#inNumber = true;
      }
    }
    this.leastBytes += least;
    this.#offset += bytes.length;
  }

  #punctuate(byte: number, at: number): void {
    if (byte === QUOTE) {
      this.#inString = true;
    } else if ((byte | CURLY) === OPEN) {
      if (++this.#depth === 1) this.#start = at + 1;
      this.maxDepth = Math.max(this.maxDepth, this.#depth);
    } else if (byte === COLON) {
      if (this.#depth === 1) this.#colon = at;
    } else {
      if (this.#depth === 1) this.#endField(at);
      if (byte !== COMMA) this.#depth--;
    }
  }

  #endField(end: number): void {
    if (this.#colon > this.#start && this.fields.length < MAX_FIELDS) {
      this.fields.push({ start: this.#start, colon: this.#colon, end });
    }
    this.#start = end + 1;
  }
}

const isBracket = (byte: number): boolean => (byte | CURLY) === OPEN || (byte | CURLY) === CLOSE;
