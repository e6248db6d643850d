import type { Bytes } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";

/** Of one room. Each holds a piece of the recording in memory, and takes turns with the match. */
export const MAX_DOWNLOADS = 16;
/** A reader that has taken nothing for this long gives up its place to one who wants it. */
const STALLED_MS = 10_000;

interface DownloadHost {
  now(): number;
  pause?(): Promise<void>;
}

interface Download {
  readAtMs: number;
  stop(): void;
}

/** Streams a room's replays, no faster than they are read. One that is stopped reads as truncated. */
export class Downloads {
  readonly #active = new Set<Download>();
  readonly #host: DownloadHost;
  readonly #failed: (thrown: unknown) => void;

  constructor(host: DownloadHost, failed: (thrown: unknown) => void) {
    this.#host = host;
    this.#failed = failed;
  }

  /** @throws `rate_limited` */
  start(sections: AsyncGenerator<Bytes>): ReadableStream<Bytes> {
    this.#makeRoom();
    let source: typeof sections | undefined = sections;
    const download: Download = {
      readAtMs: this.#host.now(),
      stop: () => {
        source = undefined;
        this.#active.delete(download);
      },
    };
    this.#active.add(download);
    let cancelled = false;
    return new ReadableStream<Bytes>({
      pull: async (controller) => {
        download.readAtMs = this.#host.now();
        // Promises alone would keep the room's timer waiting until the whole file was made.
        await this.#host.pause?.();
        const next = await source?.next().catch(this.#failed);
        if (cancelled) return;
        if (next?.value) return controller.enqueue(next.value);
        download.stop();
        controller.close();
      },
      cancel() {
        cancelled = true;
        download.stop();
      },
    });
  }

  #makeRoom(): void {
    if (this.#active.size < MAX_DOWNLOADS) return;
    const stalled = [...this.#active].find(
      ({ readAtMs }) => this.#host.now() - readAtMs > STALLED_MS,
    );
    if (stalled) stalled.stop();
    else fail("rate_limited", `The room is sending ${MAX_DOWNLOADS} replays. Try again soon.`);
  }
}
