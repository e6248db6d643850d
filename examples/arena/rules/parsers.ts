// All that reaches the game from outside: a join's data, a command, chat, and the match-start payload.

export const MAX_NAME_LENGTH = 14;
export const MAX_CHAT_LENGTH = 140;
const MAX_BOTS = 7;
export const MAX_PLAYERS = 8;

export interface Pilot {
  readonly name: string;
}

/** Each trait is from 0 to 1. */
export interface Temperament {
  readonly name: string;
  /** How close it comes, and how much it fires. */
  readonly aggression: number;
  readonly accuracy: number;
  /** How far it goes for a pickup. */
  readonly greed: number;
}

export interface Match {
  readonly bots: readonly Temperament[];
  /** The match ends after this many. Without it, rounds go on for ever. */
  readonly rounds?: number;
  readonly roundSeconds?: number;
  /** The first round waits until every player is ready. */
  readonly readyUp?: boolean;
  /** The names of players to wait for, with `readyUp`. */
  readonly expected?: readonly string[];
}

const DEFAULT_BOTS: readonly Temperament[] = [
  { name: "Rook", aggression: 0.9, accuracy: 0.3, greed: 0.2 },
  { name: "Vesper", aggression: 0.25, accuracy: 0.7, greed: 0.4 },
  { name: "Magpie", aggression: 0.5, accuracy: 0.4, greed: 1 },
  { name: "Bumble", aggression: 0.6, accuracy: 0.1, greed: 0.5 },
];

function fieldsOf(value: unknown, what: string, known: string[]): Record<string, unknown> {
  if (typeof value !== "object" || !value || Array.isArray(value)) {
    throw new Error(`${what} must be an object.`);
  }
  const stray = Object.keys(value).find((name) => !known.includes(name));
  if (stray !== undefined) {
    throw new Error(`${what} has no field "${stray}". Use one of: ${known.join(", ")}.`);
  }
  return value as Record<string, unknown>;
}

/**
 * One short line, without the characters that would turn the text around it backwards. A line with
 * nothing to see in it is empty.
 */
export function tidyLine(text: string, maxLength: number): string {
  const line = text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();
  const short = [...line].slice(0, maxLength).join("").trim();
  return /[^\s\p{Default_Ignorable_Code_Point}\u2800]/u.test(short) ? short : "";
}

export function tidyName(name: unknown): string {
  if (typeof name !== "string") throw new Error("A name must be a string.");
  return tidyLine(name, MAX_NAME_LENGTH);
}

export function parseChat(value: unknown): string {
  const line = typeof value === "string" && tidyLine(value, MAX_CHAT_LENGTH);
  if (!line) throw new Error("A line of chat must be a string with something to see in it.");
  return line;
}

export function parseName(value: unknown): string {
  const name = tidyName(value);
  if (!name) throw new Error("A name must not be empty.");
  return name;
}

export function parseSwitch(value: unknown): boolean {
  if (typeof value !== "boolean") throw new Error("It must be true or false.");
  return value;
}

export function parsePilot(value: unknown): Pilot {
  return { name: tidyName(Object(value).name ?? "") };
}

function parseTemperament(value: unknown, index: number): Temperament {
  const what = `bots[${index}]`;
  const fields = fieldsOf(value, what, ["name", "aggression", "accuracy", "greed"]);
  const trait = (name: string): number => {
    const amount = fields[name] ?? 0.5;
    if (typeof amount === "number" && amount >= 0 && amount <= 1) return amount;
    throw new Error(`${what}.${name} must be a number from 0 to 1.`);
  };
  return {
    name: parseName(fields.name ?? `Bot ${index + 1}`),
    aggression: trait("aggression"),
    accuracy: trait("accuracy"),
    greed: trait("greed"),
  };
}

/** A room made by joining it has no payload, and gets the usual bots. */
export function parseMatch(value: unknown): Match {
  const known = ["bots", "rounds", "roundSeconds", "readyUp", "expected"];
  const { bots = DEFAULT_BOTS, ...rules } = fieldsOf(value ?? {}, "The payload", known);
  for (const name of ["rounds", "roundSeconds"]) {
    const count = rules[name] ?? 1;
    if (!Number.isInteger(count) || (count as number) < 1 || (count as number) > 600) {
      throw new Error(`${name} must be a whole number from 1 to 600.`);
    }
  }
  if (rules.roundSeconds && !rules.rounds) throw new Error("roundSeconds needs rounds.");
  if (typeof (rules.readyUp ?? false) !== "boolean")
    throw new Error("readyUp must be true or false.");
  const { expected } = rules;
  if (expected !== undefined) {
    if (!rules.readyUp) throw new Error("expected needs readyUp.");
    if (!Array.isArray(expected) || expected.length > MAX_PLAYERS) {
      throw new Error(`expected must be a list of up to ${MAX_PLAYERS} names.`);
    }
    rules.expected = expected.map(parseName);
  }
  if (!Array.isArray(bots) || bots.length > MAX_BOTS) {
    throw new Error(`bots must be a list of up to ${MAX_BOTS}.`);
  }
  return { ...rules, bots: bots.map(parseTemperament) };
}
