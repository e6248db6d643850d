import { setTimer } from "../../base/timers.ts";
import { Moved } from "../../protocol/closing.ts";

/** The owner took no connection, so it would take none for any other errand either. */
export class OutOfReach extends Moved {}

/**
 * A dead owner keeps its rooms until its lease ends. If all of its players asked after it meanwhile,
 * they would fill the core of the process that they wait in. So one errand does, and the rest wait for it.
 */
export class Probes {
  readonly #byOwner = new Map<string, { errand: object; waiting: Set<() => void> }>();

  /** `errand` could not reach that owner, and will go on trying. */
  failed(ownerId: string, errand: object): void {
    if (!this.#byOwner.has(ownerId)) this.#byOwner.set(ownerId, { errand, waiting: new Set() });
  }

  /** `errand` is over, or has found that its target belongs to `ownerId` now. */
  movedOn(errand: object, ownerId?: string): void {
    for (const [id, probe] of this.#byOwner) {
      if (probe.errand !== errand || id === ownerId) continue;
      this.#byOwner.delete(id);
      for (const wake of probe.waiting) wake();
    }
  }

  /** If another errand is trying that owner: resolves when it has moved on, or after `maxMs`. */
  wait(ownerId: string, errand: object, maxMs: number): Promise<void> | undefined {
    const probe = this.#byOwner.get(ownerId);
    if (!probe || probe.errand === errand) return undefined;
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        probe.waiting.delete(wake);
        resolve();
      };
      const cancel = setTimer(maxMs, wake);
      probe.waiting.add(wake);
    });
  }
}
