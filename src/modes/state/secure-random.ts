import { type Checkpoint, Generator } from "../../sim/math/random.ts";

/** "expand 32-byte k" */
const SIGMA = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
const BLOCK_WORDS = 16;
const KEY_WORDS = 4;

function quarterRound(x: Uint32Array, a: number, b: number, c: number, d: number): void {
  const mix = (sum: number, addend: number, mixed: number, by: number): void => {
    x[sum] = (x[sum] as number) + (x[addend] as number);
    const word = (x[mixed] as number) ^ (x[sum] as number);
    x[mixed] = (word << by) | (word >>> (32 - by));
  };
  mix(a, b, d, 16);
  mix(c, d, b, 12);
  mix(a, b, d, 8);
  mix(c, d, b, 7);
}

/** A block of ChaCha20 (RFC 8439). The key is `key` twice over, and the nonce is zero. */
function chachaBlock(key: Checkpoint, counter: number): Uint32Array {
  const input = Uint32Array.of(...SIGMA, ...key, ...key, counter, 0, 0, 0);
  const x = input.slice();
  for (let round = 0; round < 20; round += 2) {
    for (let i = 0; i < 4; i++) quarterRound(x, i, 4 + i, 8 + i, 12 + i);
    for (let i = 0; i < 4; i++) {
      quarterRound(x, i, 4 + ((i + 1) & 3), 8 + ((i + 2) & 3), 12 + ((i + 3) & 3));
    }
  }
  return x.map((word, i) => word + (input[i] as number));
}

/**
 * A generator whose draws tell nothing of its other draws. The checkpoint is a key, and a frame
 * draws from that key's stream. The stream's first four words are never drawn: they are the next
 * frame's key. So the state is no larger than the fast generator's, and is stored as that is.
 */
export class SecureGenerator extends Generator {
  #key: Checkpoint = [1, 2, 3, 4];
  #nextKey: Checkpoint | undefined;
  #block: Uint32Array | undefined;
  #position = KEY_WORDS;

  override get checkpoint(): Checkpoint {
    return this.#nextKey ?? this.#key;
  }

  override restore(checkpoint: Checkpoint): this {
    this.#key = checkpoint;
    this.#nextKey = this.#block = undefined;
    this.#position = KEY_WORDS;
    return this;
  }

  override word(): number {
    const at = this.#position % BLOCK_WORDS;
    if (!(this.#block && at)) {
      this.#block = chachaBlock(this.#key, Math.floor(this.#position / BLOCK_WORDS));
      this.#nextKey ??= [...this.#block.subarray(0, KEY_WORDS)] as unknown as Checkpoint;
    }
    this.#position++;
    return this.#block[at] as number;
  }
}
