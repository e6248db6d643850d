import type { ErrorCode, RollroomError } from "../../base/error.ts";
import { counted } from "../../base/text.ts";
import { EXIT } from "../command.ts";
import type { LoopReading } from "../loop-monitor.ts";
import type { Run } from "./run.ts";
import { type Causes, Durations } from "./tally.ts";

/** From this share of stalls on, they show in a 99th percentile. */
const NOTABLE_STALLS = 0.01;

/** What the server's message cannot know: how a load test gets past the refusal. */
const ADVICE: Partial<Record<ErrorCode, string>> = {
  unauthorized: "Give the players tokens, with --token or --token-file.",
  rate_limited:
    "All of these players share one address. For the test, raise maxRoomsPerAddress and maxRoomsPerMinute on the server, or use tokens for which authorize gives a userId: users are not limited by address. If too many wait in a queue at once, lower --ramp.",
  room_not_found: "The server makes no room for a join. Use --queue, or name rooms with --room.",
  room_full: "Use fewer --players, a lower --per-room, or more rooms.",
  seat_replaced:
    "One user has one seat. Give each player a token of their own, with {n} in --token or with --token-file.",
};

/** The system's errors that are this machine's, whatever the server does. */
const OWN_LIMITS: Record<string, string> = {
  EMFILE: "This process has run out of files, which is not the server's doing. Raise ulimit -n.",
  EADDRNOTAVAIL:
    "This machine has run out of ports, which is not the server's doing. Use a second machine.",
};

const ownLimitOf = ({ cause }: RollroomError): string | undefined => OWN_LIMITS[Object(cause).code];

const number = (value: number): string => value.toLocaleString("en-US");
const ms = (value: number): string => `${value < 100 ? value.toFixed(1) : Math.round(value)} ms`;
const percent = (share: number, digits = 0): string => `${(100 * share).toFixed(digits)}%`;

const spread = (times: Durations): string =>
  times.count
    ? `median ${ms(times.quantile(0.5))}, 99th percentile ${ms(times.quantile(0.99))}, worst ${ms(times.quantile(1))}`
    : "none measured";

function causeLines({ byCode }: Causes): string[] {
  const commonestFirst = [...byCode].sort(([, a], [, b]) => b.count - a.count);
  return commonestFirst.flatMap(([code, { count, first }]) => {
    const advice = ownLimitOf(first) ?? ADVICE[code];
    return [`  ${number(count)} ${code}: ${first.message}`, ...(advice ? [`    ${advice}`] : [])];
  });
}

/** One line. Its frame delay is of the time since the last. */
export function progress({ crowd, joining }: Run, seconds: number, own: LoopReading): string {
  const { tally, members, groups } = crowd;
  const delays = tally.recentFrameDelays;
  tally.recentFrameDelays = new Durations();
  const parts = [
    `${number(members.filter(({ plays }) => plays).length)} playing in ${counted(groups.size, "room")}`,
    joining && `${number(joining)} joining`,
    crowd.away.size && `${number(crowd.away.size)} reconnecting`,
    tally.refusals.count && `${number(tally.refusals.count)} refused`,
    tally.drops.count && `${number(tally.drops.count)} dropped`,
    delays.count && `99% of frames within ${ms(delays.quantile(0.99))}`,
    `this process ${percent(own.busy)} busy${own.overloaded ? " and NOT KEEPING UP" : ""}`,
  ];
  return `${`${Math.round(seconds)}`.padStart(4)} s  ${parts.filter(Boolean).join(", ")}`;
}

function ownNote({ stalled, overloaded }: LoopReading): string[] {
  if (overloaded) {
    return [
      "",
      "This process could not keep up, so the delays, late inputs and timeouts above may be its own, and say nothing of the server. Use fewer --players in each of several processes, on cores that the server does not need.",
    ];
  }
  const note = "The 99th percentiles and the worst times include this process's own stalls.";
  return stalled >= NOTABLE_STALLS ? ["", note] : [];
}

/** Call it before the run is stopped. */
export function report({ crowd, joining }: Run, own: LoopReading): { text: string; code: number } {
  const { tally, away, game } = crowd;
  const { joins, refusals, drops, interruptions, gaps, inputs, lateInputs } = tally;
  const row = (name: string, text: string): string => `${name.padEnd(14)}${text}`;
  const waiting = joining ? `; ${number(joining)} still waiting` : "";
  const lines = [
    row("Joins", `${number(joins.count)}${joins.count ? `: ${spread(joins)}` : ""}${waiting}`),
    row("Refusals", number(refusals.count)),
    ...causeLines(refusals),
  ];
  if (joins.count) {
    const late = `${number(lateInputs)} of ${number(inputs)} (${percent(lateInputs / (inputs || 1), 2)})`;
    lines.push(
      row("Frame delay", spread(tally.frameDelays)),
      row("Round trip", spread(tally.roundTrips)),
      row("Late inputs", `${late}, and ${number(tally.droppedInputs)} dropped`),
      row("Lost sockets", number(interruptions.count)),
      ...causeLines(interruptions),
    );
  }
  if (interruptions.count) {
    const back = `${number(gaps.count)} back in their seats, ${number(away.size)} not yet`;
    lines.push(
      row("Reconnects", back),
      row("Gaps", spread(gaps)),
      row(
        "Play undone",
        `${ms((1000 * tally.undoneFrames) / game.tickRate)} at most, as players saw it`,
      ),
    );
  }
  if (drops.count) lines.push(row("Dropped", number(drops.count)), ...causeLines(drops));
  if (tally.finishes) lines.push(row("Finished", `${number(tally.finishes)} played to the end`));
  lines.push(row("This process", `${percent(own.busy)} busy, ${percent(own.stalled, 1)} stalled`));

  const hitOwnLimit = [...refusals.byCode.values()].some(({ first }) => ownLimitOf(first));
  const isFaulty = refusals.count || drops.count || away.size;
  const isVoid = !joins.count || own.overloaded || hitOwnLimit;
  return {
    text: [...lines, ...(joins.count ? ownNote(own) : [])].join("\n"),
    code: isVoid ? EXIT.trouble : isFaulty ? EXIT.faulty : EXIT.ok,
  };
}
