import type { Stats } from "../../client-sdk/types.ts";
import { type Conditions, WORST } from "./conditions.ts";
import { element, heading } from "./dom.ts";
import { Graph } from "./graph.ts";
import { SERIES } from "./readings.ts";

const SAMPLE_MS = 250;
const LABELS: Record<keyof Conditions, string> = {
  latencyMs: "Add latency",
  jitterMs: "Add jitter",
  stallMs: "Add stalls",
};

export interface Watched {
  readonly stats: Stats;
}

/** The overlay's elements, from when it is shown until it is hidden. */
export class Panel {
  readonly element = element("aside", {
    // A page may style this one, by its class.
    all: "",
    display: "grid",
    gap: "5px",
    boxSizing: "border-box",
    width: "220px",
    maxHeight: "calc(100vh - 16px)",
    overflowY: "auto",
    padding: "10px",
    borderRadius: "8px",
    background: "#0a0d1acc",
    color: "#c9d2ea",
    font: "11px/1.4 ui-monospace, Menlo, Consolas, monospace",
    pointerEvents: "auto",
  });
  readonly #sliders: ((conditions: Conditions) => void)[] = [];
  readonly #timer: ReturnType<typeof setInterval>;

  constructor(room: Watched, change: (conditions: Partial<Conditions>) => void) {
    const graphs = SERIES.map((series) => new Graph(series));
    const totals = element("div", { color: "#8791b0" });
    const transport = element("span", { color: "#fff" });
    const loss = element("span", { color: "#fff" });
    const delay = element("span", { color: "#fff" });
    this.element.className = "rollroom-overlay";
    this.element.ariaLabel = "Network";
    this.element.append(heading("Transport", transport), heading("Packet loss", loss));
    this.element.append(heading("Input delay", delay));
    this.element.append(...graphs.map((graph) => graph.element), totals);
    for (const name of Object.keys(LABELS) as (keyof Conditions)[]) this.#addSlider(name, change);

    let before = room.stats;
    let beforeMs = performance.now();
    const sample = (): void => {
      const [now, nowMs] = [room.stats, performance.now()];
      const seconds = Math.max(nowMs - beforeMs, 1) / 1000;
      for (const graph of graphs) graph.add(graph.series.read(now, before, seconds));
      transport.textContent = now.transport === "webtransport" ? "WebTransport" : "WebSocket";
      loss.textContent =
        typeof now.loss === "number" ? `${(100 * now.loss).toFixed(1)}%` : "hidden by TCP";
      delay.textContent = `${now.inputDelayFrames} frames`;
      totals.textContent = `${now.lateInputs} late inputs, ${now.desyncs} desyncs`;
      [before, beforeMs] = [now, nowMs];
    };
    sample();
    this.#timer = setInterval(sample, SAMPLE_MS);
  }

  showConditions(conditions: Conditions): void {
    for (const show of this.#sliders) show(conditions);
  }

  remove(): void {
    clearInterval(this.#timer);
    this.element.remove();
  }

  #addSlider(name: keyof Conditions, change: (conditions: Partial<Conditions>) => void): void {
    const figure = element("span", { color: "#fff" });
    const slider = element("input", {
      display: "block",
      width: "100%",
      margin: "0",
      accentColor: "#5ce1ff",
    });
    Object.assign(slider, { type: "range", name, max: WORST[name], step: WORST[name] / 100 });
    slider.oninput = () => change({ [name]: slider.valueAsNumber });
    this.element.append(element("label", {}, heading(LABELS[name], figure), slider));
    this.#sliders.push((conditions) => {
      slider.valueAsNumber = conditions[name];
      figure.textContent = `${conditions[name]} ms`;
    });
  }
}
