// Three measures side by side against the number of entities, on logarithmic axes.
import { COLYSEUS, FLOOR, format, type Measure, type Results, type Series } from "./results.ts";
import { TICK_RATE } from "./workload.ts";

const PANEL_WIDTH = 310;
const HEIGHT = 400;
const PLOT = { left: 62, right: 284, top: 52, bottom: 242 };

interface Panel {
  readonly measure: Measure;
  readonly title: string;
  /** The measure's own unit, then each that is a thousand times the last. */
  readonly units: readonly string[];
}

const PANELS: readonly Panel[] = [
  { measure: "down", title: "Download per client", units: ["B/s", "kB/s", "MB/s"] },
  { measure: "rollback", title: "8-frame rollback", units: ["µs", "ms", "s"] },
  { measure: "cpu", title: "Room CPU per second", units: ["ms", "s"] },
];

/** Told apart with any kind of colour vision. A contender keeps its colour in every panel. */
const COLOURS = ["#0072b2", "#d55e00", "#e69f00", "#56b4e9", "#cc79a7", "#009e73"];

const text = (x: number, y: number, content: string, attributes = ""): string =>
  `<text x="${x}" y="${y}" ${attributes}>${content}</text>`;

function withUnit(value: number, units: readonly string[]): string {
  const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return `${format(value / 1000 ** step)} ${units[step]}`;
}

/** Maps `from`..`to` onto `start`..`end`, logarithmically. */
const scale = (from: number, to: number, start: number, end: number) => (value: number) =>
  +(start + ((end - start) * Math.log(value / from)) / Math.log(to / from)).toFixed(1);

function drawPanel(
  { measure, title, units }: Panel,
  results: Results,
  sizes: readonly number[],
  colourOf: (label: string) => string,
): string[] {
  const rows = Object.entries(results[measure] ?? {});
  const exponents = rows.flatMap(([, series]) => Object.values(series).map(Math.log10));
  const [low, high] = [Math.floor(Math.min(...exponents)), Math.ceil(Math.max(...exponents))];
  const x = scale(sizes[0] as number, sizes.at(-1) as number, PLOT.left + 8, PLOT.right - 8);
  const y = scale(10 ** low, 10 ** high, PLOT.bottom, PLOT.top);
  const shapes = [text(PLOT.left, 32, title, 'font-size="15" font-weight="600" fill="#1f2328"')];

  for (let exponent = low; exponent <= high; exponent++) {
    const at = y(10 ** exponent);
    shapes.push(`<path d="M${PLOT.left} ${at}H${PLOT.right}" stroke="#e4e7eb"/>`);
    shapes.push(text(PLOT.left - 6, at + 4, withUnit(10 ** exponent, units), 'text-anchor="end"'));
  }
  for (const n of sizes)
    shapes.push(text(x(n), PLOT.bottom + 18, format(n), 'text-anchor="middle"'));
  shapes.push(
    text((PLOT.left + PLOT.right) / 2, PLOT.bottom + 33, "entities", 'text-anchor="middle"'),
  );

  const drawRow = ([label, series]: [string, Series], i: number): void => {
    const colour = colourOf(label);
    const dashes =
      label === FLOOR ? 'stroke-width="1.2" stroke-dasharray="4 3"' : 'stroke-width="2.5"';
    const points = sizes.map((n) => `${x(n)} ${y(series[n] as number)}`);
    const keyY = PLOT.bottom + 52 + 16 * i;
    const path = `M${points.join("L")}M${PLOT.left} ${keyY - 4}h20`;
    shapes.push(`<path d="${path}" fill="none" stroke="${colour}" ${dashes}/>`);
    shapes.push(text(PLOT.left + 26, keyY, label === COLYSEUS ? `${label}, 20 Hz patches` : label));
    if (label === FLOOR) return;
    for (const n of sizes) {
      const frames = measure === "rollback" ? undefined : results.frames?.[label]?.[n];
      const fill = frames !== undefined && frames < 0.95 * TICK_RATE ? "#fff" : colour;
      const centre = `cx="${x(n)}" cy="${y(series[n] as number)}"`;
      shapes.push(
        `<circle ${centre} r="3.5" fill="${fill}" stroke="${colour}" stroke-width="1.5"/>`,
      );
    }
  };
  rows.forEach(drawRow);
  return shapes;
}

export function drawChart(results: Results, sizes: readonly number[], machine: string): string {
  const labels = new Set(PANELS.flatMap(({ measure }) => Object.keys(results[measure] ?? {})));
  labels.delete(FLOOR);
  const colourOf = (label: string): string => COLOURS[[...labels].indexOf(label)] ?? "#1f2328";
  const width = PANELS.length * PANEL_WIDTH;
  const note = `Lower is better. Every entity moves on every frame, the worst case for state sync. Hollow: the room fell behind ${TICK_RATE} Hz. ${machine.replace(/[<>&]/g, "")}.`;
  return `${[
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${HEIGHT}" width="${width}" height="${HEIGHT}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="11.5" fill="#57606a">`,
    "<title>Bandwidth, rollback time and room CPU of Rollroom and its peers</title>",
    `<rect width="${width}" height="${HEIGHT}" rx="8" fill="#fff"/>`,
    ...PANELS.flatMap((panel, i) => [
      `<g transform="translate(${i * PANEL_WIDTH})">`,
      ...drawPanel(panel, results, sizes, colourOf),
      "</g>",
    ]),
    text(width / 2, HEIGHT - 14, note, 'text-anchor="middle"'),
    "</svg>",
  ].join("\n")}\n`;
}
