import type { Plugin } from "vite";
import type { Fault } from "./fault.ts";

/** What runs the rooms during development. */
export interface DevHost {
  readonly plugin: Plugin;
  /** Hears of a server that failed by itself, and not in a restart. */
  onFault?: (fault: Fault) => void;
  /** Hears that the server has stopped answering, and with no fault that it answers again. */
  onStuck?: (fault: Fault | undefined) => void;
  /** Hears that the saved code failed its check, so that nothing waits for a start. */
  skipStart?(): void;
  /** Moves the rooms to the code that was just saved. Gives the fault if that does not start. */
  restart(): Promise<Fault | undefined>;
}
