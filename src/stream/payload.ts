import { utf8 } from "../base/bytes.ts";
import { digest } from "../base/digest.ts";
import { PAYLOAD } from "../protocol/downstream.ts";
import type { Compressor } from "./compressor.ts";
import type { Chunks } from "./keyframe.ts";

/** A match-start payload, which is sent compressed, and only to a client that does not hold it. */
export interface Payload {
  /** The same for the same text, so that it outlasts a restart. */
  readonly id: string;
  chunks(): Chunks;
}

/** A room's payload, which is compressed once, when it is first asked for. */
export class RoomPayload implements Payload {
  readonly json: string;
  readonly #compressor: Compressor;
  #id: string | undefined;
  #chunks: Chunks | undefined;

  constructor(json: string, compressor: Compressor) {
    this.json = json;
    this.#compressor = compressor;
  }

  /** What a greeting should carry: nothing, if the match has no payload. */
  get forGreeting(): Payload | undefined {
    return this.json ? this : undefined;
  }

  get id(): string {
    this.#id ??= digest(utf8(this.json)).toString(36);
    return this.#id;
  }

  chunks(): Chunks {
    this.#chunks ??= this.#compressor.add(PAYLOAD, utf8(this.json));
    return this.#chunks;
  }

  /** No one will ask again, or wait for the chunks. */
  cancel(): void {
    if (this.#chunks) this.#compressor.cancel(this.#chunks);
  }
}
