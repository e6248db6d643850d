import type { Steps } from "../../base/steps.ts";

/** Lets the isolate's other rooms take the several turns that they need to catch up. */
export const REST_MS = 20;

/** The clock stands still while code runs, so no step can be timed, and a rest follows each. */
export async function runInTurns<T>(steps: Steps<T>): Promise<T> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await new Promise((resume) => setTimeout(resume, REST_MS));
  }
}
