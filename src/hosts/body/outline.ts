const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
/** With this bit set, `[` is `{` and `]` is `}`. */
const CURLY = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;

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
 * fifty megabytes and holds up every room, so a stranger's body is judged by its outline first.
 * It does not check that the text is JSON.
 */
export class Outline {
  /** The same JSON, written compactly, would take at least this much. */
  leastBytes = 0;
  maxDepth = 0;
  /** Objects and lists. */
  containers = 0;
  readonly fields: Field[] = [];
  #offset = 0;
  #depth = 0;
  #inString = false;
  #inNumber = false;
  /** Bytes left of an escape in a string; -1 just after its backslash. */
  #escaped = 0;
  #start = 0;
  #colon = 0;

  add(bytes: Uint8Array): void {
    let least = 0;
    let inString = this.#inString;
    let inNumber = this.#inNumber;
    let escaped = this.#escaped;
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i] as number;
      if (escaped) {
        escaped = escaped > 0 ? escaped - 1 : byte === LETTER_U ? 4 : 0;
      } else if (inString) {
        least++;
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) escaped = -1;
      } else if (byte === QUOTE) {
        least++;
        inString = true;
      } else if (byte === COMMA || byte === COLON) {
        least++;
        inNumber = false;
        if (this.#depth === 1) this.#separate(byte, this.#offset + i);
      } else if ((byte | CURLY) === OPEN) {
        least++;
        this.containers++;
        if (++this.#depth === 1) this.#start = this.#offset + i + 1;
        if (this.#depth > this.maxDepth) this.maxDepth = this.#depth;
      } else if ((byte | CURLY) === CLOSE) {
        least++;
        if (this.#depth-- === 1) this.#separate(byte, this.#offset + i);
      } else if (byte > SPACE && !inNumber) {
        // However long it is written, a number may come to one digit.
        least++;
        inNumber = true;
      }
    }
    this.#inString = inString;
    this.#inNumber = inNumber;
    this.#escaped = escaped;
    this.leastBytes += least;
    this.#offset += bytes.length;
  }

  /** A colon of the outermost object, or the comma or brace that ends one of its fields. */
  #separate(byte: number, at: number): void {
    if (byte === COLON) {
      this.#colon = at;
      return;
    }
    if (this.#colon > this.#start && this.fields.length < MAX_FIELDS) {
      this.fields.push({ start: this.#start, colon: this.#colon, end: at });
    }
    this.#start = at + 1;
  }
}
