// Apart from open.ts, so that the public types need none of Node's.
import type { LogOptions } from "../../../server/log/log.ts";

export interface StorageOptions extends LogOptions {
  /**
   * At the start, checks all of the file in `dataDir`, and rebuilds a damaged one from what can be
   * read. The damaged file is kept beside it. Default: false.
   */
  salvage?: boolean;
}
