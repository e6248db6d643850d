// Frame delay against its percentile, on an axis that gives the tail room.
import { quantile } from "../benchmark.ts";

const [WIDTH, HEIGHT] = [640, 360];
const PLOT = { left: 62, right: 612, top: 52, bottom: 296 };
/** The axis ends at the 99.9th percentile. */
const NINES = 3;
const STEPS = 90;

export interface Curve {
  readonly label: string;
  readonly datagrams: boolean;
  readonly loss: number;
  readonly delaysMs: readonly number[];
}

export function drawChart(curves: readonly Curve[], title: string): string {
  const worstMs = Math.max(...curves.map(({ delaysMs }) => quantile(delaysMs, 1 - 10 ** -NINES)));
  const gridMs = 50 * Math.ceil(worstMs / 400);
  const topMs = gridMs * Math.ceil(worstMs / gridMs);
  const x = (nines: number) => Math.round(PLOT.left + ((PLOT.right - PLOT.left) * nines) / NINES);
  const y = (ms: number) => Math.round(PLOT.bottom - ((PLOT.bottom - PLOT.top) * ms) / topMs);
  const shapes: string[] = [];
  const label = (atX: number, atY: number, anchor: string, content: string): unknown =>
    shapes.push(`<text x="${atX}" y="${atY}" text-anchor="${anchor}">${content}</text>`);

  for (let ms = 0; ms <= topMs; ms += gridMs) {
    shapes.push(`<path d="M${PLOT.left} ${y(ms)}H${PLOT.right}" stroke="#e4e7eb"/>`);
    label(PLOT.left - 6, y(ms) + 4, "end", `${ms} ms`);
  }
  for (const share of [0.5, 0.9, 0.99, 0.999]) {
    const at = x(-Math.log10(1 - share));
    shapes.push(`<path d="M${at} ${PLOT.top}V${PLOT.bottom}" stroke="#e4e7eb"/>`);
    label(at, PLOT.bottom + 18, "middle", `${+(100 * share).toFixed(1)}%`);
  }
  label(x(NINES / 2), PLOT.bottom + 42, "middle", "Share of frames that came within that time");
  for (const [i, curve] of curves.entries()) {
    const points = Array.from({ length: STEPS }, (_, step) => {
      const nines = (NINES * (step + 1)) / STEPS;
      return `${x(nines)} ${y(quantile(curve.delaysMs, 1 - 10 ** -nines))}`;
    });
    const keyY = PLOT.top + 18 + 18 * i;
    const colour = curve.datagrams ? "#0072b2" : "#d55e00";
    const stroke = curve.loss ? 'stroke-width="2.5"' : 'stroke-width="1.2" stroke-dasharray="4 3"';
    const path = `M${points.join("L")}M${PLOT.left + 12} ${keyY - 4}h20`;
    shapes.push(`<path d="${path}" fill="none" stroke="${colour}" ${stroke}/>`);
    label(PLOT.left + 38, keyY, "start", curve.label);
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" fill="#57606a" font-size="12" font-family="Helvetica, Arial, sans-serif">
<title>${title}</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="${PLOT.left}" y="32" fill="#1f2328" font-size="15" font-weight="600">${title}</text>
${shapes.join("\n")}
</svg>
`;
}
