import type { Stats } from "../../client-sdk/types.ts";

export interface Series {
  readonly label: string;
  readonly unit: string;
  readonly color: string;
  /** The graph's top is never lower, so that a quiet line looks quiet. */
  readonly minTop: number;
  read(now: Stats, before: Stats, seconds: number): number;
}

export const SERIES: readonly Series[] = [
  { label: "Round trip", unit: "ms", color: "#5ce1ff", minTop: 100, read: (now) => now.rttMs },
  { label: "Lead", unit: "frames", color: "#8dff7a", minTop: 8, read: (now) => now.leadFrames },
  {
    label: "Rollback frames",
    unit: "frames",
    color: "#ff6b6b",
    minTop: 8,
    read: (now) => now.rollbackFrames,
  },
  {
    label: "Rollback depth",
    unit: "frames",
    color: "#ff7ab8",
    minTop: 8,
    read: (now, before) =>
      (now.resimulatedFrames - before.resimulatedFrames) / (now.rollbacks - before.rollbacks || 1),
  },
  {
    label: "Slow-device delay",
    unit: "frames",
    color: "#b79bff",
    minTop: 8,
    read: (now) => now.budgetDelayFrames,
  },
  {
    label: "Down",
    unit: "B/s",
    color: "#ffd35c",
    minTop: 1000,
    read: (now, before, seconds) => (now.bytesReceived - before.bytesReceived) / seconds,
  },
  {
    label: "Up",
    unit: "B/s",
    color: "#ffa05c",
    minTop: 200,
    read: (now, before, seconds) => (now.bytesSent - before.bytesSent) / seconds,
  },
];
