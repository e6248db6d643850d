// A process whose functions its parent calls, one at a time.
import { type ChildProcess, fork } from "node:child_process";

type Functions = Record<string, (...args: never[]) => unknown>;

/** The child's end. */
export function answer(calls: Functions): void {
  process.on("message", async ([name, ...args]: [string, ...never[]]) => {
    process.send?.([await calls[name]?.(...args)]);
  });
  process.on("disconnect", () => process.exit());
}

export class Child<Calls extends Functions> {
  readonly #process: ChildProcess;
  readonly #exit: Promise<unknown>;

  constructor(script: string) {
    this.#process = fork(script, { execArgv: ["--expose-gc"], serialization: "advanced" });
    this.#exit = new Promise((resolve) => this.#process.once("exit", resolve));
  }

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      this.#exit.then(() =>
        reject(new Error(`A contender stopped before its "${name}" was done.`)),
      );
      this.#process.once("message", ([result]: [never]) => resolve(result));
      // If it cannot be sent, the exit says so.
      this.#process.send([name, ...args], () => {});
    });
  }

  /** @throws if it had stopped by itself, which spoils what was measured beside it. */
  async stop(): Promise<void> {
    this.#process.kill("SIGKILL");
    if ((await this.#exit) !== null) throw new Error("A contender failed. Its error is above.");
  }
}

/** Runs `use` with a new process of `script`, which meets no other's garbage or compiled code. */
export async function withChild<Calls extends Functions, T>(
  script: string,
  use: (child: Child<Calls>) => Promise<T>,
): Promise<T> {
  const child = new Child<Calls>(script);
  try {
    return await use(child);
  } finally {
    await child.stop();
  }
}
