import type { Hono } from "hono";
import type { Histogram, Registry } from "prom-client";
import { type AccessOptions, requireAdmin } from "../../server/admission/access.ts";
import { withSlash } from "../../server/http/paths.ts";
import type { Platform } from "../../server/http/platform.ts";
import type { Readings } from "../../server/log/readings.ts";
import type { Accept } from "../../stream/transport.ts";

const PREFIX = "rollroom_";
const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";
/** In seconds: from the cheapest step, past a frame at 60 Hz, to a stall. */
const FRAME_BUCKETS = [0.0001, 0.0003, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.3, 1];

/** What a process counts, in Prometheus's text. The library is loaded by the first scrape. */
export class Metrics {
  /** What the host has besides its sockets. */
  read: () => Readings = () => ({});
  readonly #makesFrames: boolean;
  readonly #refusals = new Map<string, number>();
  #sockets = 0;
  #bytesSent = 0;
  #bytesReceived = 0;
  #frames = 0;
  #frameSeconds = 0;
  #histogram: Histogram | undefined;

  constructor(host: "rooms" | "relay") {
    this.#makesFrames = host === "rooms";
  }

  refused(code: string): void {
    this.#refusals.set(code, (this.#refusals.get(code) ?? 0) + 1);
  }

  framesTook(count: number, ms: number): void {
    this.#frames += count;
    this.#frameSeconds += ms / 1000;
    for (let i = 0; i < count; i++) this.#histogram?.observe(ms / 1000 / count);
  }

  /** Counts the socket, what passes it, and the error that it is closed with. */
  watch(accept: Accept): Accept {
    return (socket) => {
      let isOpen = true;
      this.#sockets++;
      const handlers = accept({
        ...socket,
        send: (bytes) => {
          this.#bytesSent += bytes.length;
          socket.send(bytes);
        },
        close: (code, reason) => {
          if (reason) this.refused(reason);
          socket.close(code, reason);
        },
      });
      return {
        received: (data) => {
          this.#bytesReceived += data.length;
          handlers.received(data);
        },
        closed: () => {
          if (isOpen) this.#sockets--;
          isOpen = false;
          handlers.closed();
        },
      };
    };
  }

  async text(): Promise<string> {
    const { Counter, Gauge, Histogram, Registry } = await import("prom-client");
    // Not the library's global one, which the program may use for metrics of its own.
    const registry: Registry = new Registry();
    const described = (name: string, help: string) => ({
      name: PREFIX + name,
      help,
      registers: [registry],
    });
    for (const [name, [help, value]] of Object.entries({ ...this.read(), ...this.#own() })) {
      new (name.endsWith("_total") ? Counter : Gauge)(described(name, help)).inc(value);
    }
    const refusals = new Counter({
      ...described(
        "refusals_total",
        "Requests that were refused, and sockets closed with an error.",
      ),
      labelNames: ["code"],
    });
    for (const [code, count] of this.#refusals) refusals.inc({ code }, count);
    if (this.#makesFrames) {
      this.#histogram ??= new Histogram({
        ...described("frame_seconds", "The time to make a frame, since the first scrape."),
        buckets: FRAME_BUCKETS,
      });
      registry.registerMetric(this.#histogram);
    }
    return registry.metrics();
  }

  #own(): Readings {
    return {
      sockets: ["Open sockets.", this.#sockets],
      sent_bytes_total: ["Bytes sent on sockets.", this.#bytesSent],
      received_bytes_total: ["Bytes received on sockets.", this.#bytesReceived],
      ...(this.#makesFrames && {
        frames_total: ["Frames made.", this.#frames],
        frame_work_seconds_total: ["The time spent making and sending them.", this.#frameSeconds],
      }),
    };
  }
}

export function addMetricsRoute(
  app: Hono,
  options: AccessOptions<undefined>,
  platform: Platform<undefined>,
  metrics: Metrics,
): void {
  app.on("GET", withSlash("/metrics"), async (c) => {
    await requireAdmin(options, platform.caller(c), "");
    const headers = { "Content-Type": CONTENT_TYPE, "Cache-Control": "no-store" };
    return new Response(await metrics.text(), { headers });
  });
}
