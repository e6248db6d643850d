import { expect, test } from "vitest";
import { Trace } from "../../src/testing/links/trace.ts";
import { play, seated } from "../support/play.ts";

const ROWS = [
  [0, 20],
  [3000, 80.5],
  [9000, 30],
];

test.each([
  ["text", "0 20\n3000 80\n9000 20"],
  ["rows", ROWS],
])("a link follows a trace given as %s", (_, trace) =>
  play((world) => {
    const player = seated(world, { link: { trace } });
    world.run(6000);
    expect(Math.round(player.stats.rttMs / 10) * 10).toBe(80);
  }),
);

test.each([
  ["spaces and tabs", "  0 20\n3000\t\t80.5 \n\n9000   30\n"],
  ["a mix", '\ufefftime,rtt\r\n"0","20"\r\n\r\n3000.0;\t80.5 # far\r9e3 , 30;;\r\n,,\r\n'],
  ["quotes", '"0","20"\n"3000";"80.5"\n9000,"30"'],
  ["a title and a header", '# by "me\nTrain ride\n\nTime (ms);Ping (ms)\n0;20\n3000;80.5\n9000;30'],
  ["a third column", 'time,rtt,note\n0,20,"tunnel, #2"\n3000,80.5,\n9000,30,7'],
  [
    "a third column after spaces",
    "Time (ms)\tRTT (ms)\tcell\n0\t20\t1\n3000 80.5 lost\n9000 30 -71",
  ],
  ["longer rows", ROWS.map((row) => Float64Array.of(...row, -1))],
])("a trace with %s is read as the clean one", (_, source) => {
  const trace = new Trace(source);
  expect([2999, 3000, 8999, 9000].map((ms) => trace.rttAt(ms))).toEqual([20, 80.5, 80.5, 30]);
  expect([trace.durationMs, trace.medianMs]).toEqual([9000, 30]);
});

test.each([
  ["0 20\n50 lost", /Line 2 of the trace, "50 lost", must be two numbers/],
  ["0,20\r\n\r\n# a note\r\n50,,7", /Line 4 of the trace, "50,,7", must be two numbers/],
  ["# a note\n0,#DIV/0!", /Line 2 of the trace, "0,#DIV\/0!", must be two numbers/],
  ['0,20\n"3000,80.5\n9000,30', /Line 2 of the trace has a quote/],
  ['0 20\n\n"3000" "80.5"', /Line 3 of the trace/],
  ["time,rtt\nn/a,20\n50,20", /Line 2 of the trace, "n\/a,20", must be two numbers/],
  ["0;17,5", /Line 1 .* a point for decimals/],
  ["0,5\t17", /Line 1 .* a point for decimals/],
  ['0,"17,5"', /Line 1 .* a point for decimals/],
  ["1,000 17", /Line 1 .* a point for decimals/],
  ["seq,time,rtt\n1,0,20", /column "rtt" is not its second/],
  ["50 20\n0 20", /Line 2 .* is earlier/],
  ["wifi.rtt", /not its path/],
  [
    [
      [0, 20],
      [50, NaN],
    ],
    /Row 2 of the trace must be two numbers/,
  ],
  [[0, 20], /Row 1 of the trace must be two numbers/],
  [
    [
      [50, 20],
      [0, 20],
    ],
    /Row 2 of the trace is earlier/,
  ],
  [[], /has no probes/],
])("%j is refused", (source, message) => {
  expect(() => new Trace(source)).toThrow(message);
});
