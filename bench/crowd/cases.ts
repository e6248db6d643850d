/** One way to run the game. */
export interface Case {
  readonly hasInterest?: boolean;
  readonly compensatesLag?: boolean;
  readonly sendsState?: boolean;
}

export const CASES: Readonly<Record<string, Case>> = {
  default: {},
  interest: { hasInterest: true },
  lag: { compensatesLag: true },
  "state-filter": { sendsState: true },
  "state-interest": { sendsState: true, hasInterest: true },
};

export const listOf = (text: string): string[] =>
  text.split(",").map((it) => it.trim().toLowerCase());

/** The names in the value of `--cases`. */
export function casesOf(text: string): string[] {
  const names = listOf(text);
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown === undefined) return names;
  throw new Error(`--cases takes ${Object.keys(CASES).join(", ")}, not "${unknown}".`);
}

export const STATE_SEND_HZ = 15;
export const RTT_MS = 100;
export const ROOM_ID = "crowd";

export const roomOptionsOf = ({ sendsState }: Case) =>
  sendsState ? { sendRateHz: STATE_SEND_HZ } : {};

export interface Run {
  readonly players: number;
  readonly warmUpMs: number;
  readonly forMs: number;
  /** What the paths of its CPU profiles begin with, if it writes any. */
  readonly profile: string | undefined;
}
