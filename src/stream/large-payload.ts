import { utf8 } from "../base/bytes.ts";
import { digest } from "../base/digest.ts";
import { PAYLOAD } from "../protocol/downstream.ts";
import type { Compressor } from "./compressor.ts";
import type { Chunks } from "./keyframe.ts";

/** A shorter payload rides in every welcome, as text. */
const MIN_LENGTH = 512;

/** A match-start payload that is sent compressed, and only to a client that does not hold it. */
export interface LargePayload {
  /** The same for the same text, so that it outlasts a restart. */
  readonly id: string;
  chunks(): Chunks;
  /** As a JSON string in UTF-8, for a page of 0.1.0, which takes a payload only in its welcome. */
  quoted(): Uint8Array;
}

/** A room's payload, which is compressed once, when it is first asked for. */
export class RoomPayload implements LargePayload {
  readonly json: string;
  readonly #compressor: Compressor;
  #id: string | undefined;
  #quoted: Uint8Array | undefined;
  #chunks: Chunks | undefined;

  constructor(json: string, compressor: Compressor) {
    this.json = json;
    this.#compressor = compressor;
  }

  /** What a greeting should carry. */
  get forGreeting(): string | LargePayload {
    return this.json.length < MIN_LENGTH ? this.json : this;
  }

  get id(): string {
    this.#id ??= digest(utf8(this.json)).toString(36);
    return this.#id;
  }

  chunks(): Chunks {
    this.#chunks ??= this.#compressor.add(PAYLOAD, utf8(this.json));
    return this.#chunks;
  }

  quoted(): Uint8Array {
    this.#quoted ??= utf8(JSON.stringify(this.json));
    return this.#quoted;
  }

  /** No one will ask again, or wait for the chunks. */
  cancel(): void {
    if (this.#chunks) this.#compressor.cancel(this.#chunks);
  }
}
