import { spawn } from "node:child_process";
import { constants } from "node:os";
import { quietly } from "../../base/error.ts";

const MAX_LOG_LENGTH = 2000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A browser is many processes, which only a group of their own can stop together. */
const GROUPS = process.platform !== "win32";

export interface Launch {
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** An engine gave no result: it hung, crashed, or printed an answer that cannot be read. */
export class EngineFailure extends Error {}

/** The failure of an engine that cannot do the job at all: it did not start, or the code threw. */
export class EngineUnavailable extends EngineFailure {}

export interface Listener<T> {
  answer(output: NodeJS.ReadableStream): Promise<T>;
  /** Whether a program that ended unasked never began its job. `code` is null after a signal. */
  neverBegan(code: number | null): boolean;
}

/** Runs a program until the listener has its answer, then stops it and all that it started. */
export async function whileRunning<T>(
  path: string,
  { args, env }: Launch,
  timeoutMs: number,
  { answer, neverBegan }: Listener<T>,
): Promise<T> {
  const child = spawn(path, args, {
    env: { ...process.env, NO_COLOR: "1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: GROUPS,
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-MAX_LOG_LENGTH);
  });
  // It may have ended already.
  const stop = (): void =>
    quietly(() => child.pid && process.kill(GROUPS ? -child.pid : child.pid, "SIGKILL"));
  // A group of its own does not hear Ctrl-C.
  const interrupt = (signal: (typeof SIGNALS)[number]) =>
    process.exit(128 + constants.signals[signal]);
  for (const signal of SIGNALS) process.on(signal, interrupt);
  // Ahead of the listener that clears its folder.
  process.prependListener("exit", stop);

  let timer: NodeJS.Timeout | undefined;
  const exited = new Promise((done) => child.on("exit", done).on("error", done));
  const silence = new Promise<never>((_, reject) => {
    const give = (why: string, Failure = EngineFailure) => reject(new Failure(why));
    timer = setTimeout(give, timeoutMs, `it gave no answer in ${timeoutMs / 1000} s`);
    child.on("error", (error) => give(`it did not start: ${error.message}`, EngineUnavailable));
    child.on("close", (code, signal) => {
      const lines = log.split("\n").filter((line) => line.trim());
      const last = lines.find((line) => /^\W*(\w*Error|error|service )/.test(line)) ?? lines.at(-1);
      const why = `it ended with ${signal ?? `code ${code}`}${last ? `: ${last.trim()}` : ""}`;
      give(why, neverBegan(code) ? EngineUnavailable : EngineFailure);
    });
  });
  try {
    return await Promise.race([answer(child.stdout), silence]);
  } finally {
    clearTimeout(timer);
    stop();
    await exited;
    for (const signal of SIGNALS) process.off(signal, interrupt);
    process.off("exit", stop);
  }
}
