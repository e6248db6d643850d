import { type LogOptions, writeLog } from "../log/log.ts";

/** Whether a relay's last try to reach its upstream worked. It logs each change. */
export class Reachability {
  readonly #options: LogOptions;
  #lostAtMs: number | undefined;

  constructor(options: LogOptions) {
    this.#options = options;
  }

  get isUp(): boolean {
    return this.#lostAtMs === undefined;
  }

  reached(): void {
    if (this.#lostAtMs === undefined) return;
    const downMs = Math.round(performance.now() - this.#lostAtMs);
    this.#lostAtMs = undefined;
    writeLog(this.#options, { level: "info", event: "upstream_returned", roomId: "", downMs });
  }

  failed(why: string): void {
    if (this.#lostAtMs !== undefined) return;
    this.#lostAtMs = performance.now();
    const message = `The relay cannot reach its upstream: ${why}`;
    writeLog(this.#options, { level: "error", event: "upstream_lost", roomId: "", message });
  }
}
