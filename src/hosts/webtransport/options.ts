import { fail } from "../../base/error.ts";
import { anInteger, aString, checkFields, optional } from "../../base/validate.ts";

export interface WebTransportOptions {
  /** A UDP port. Default: the number of the server's TCP port. With 0, any free one. */
  port?: number | undefined;
  /** The port that pages are told, if something forwards it to `port`. Default: `port`. */
  publicPort?: number | undefined;
  /** The address to listen on; "0.0.0.0" takes IPv6 too. Default: the server's `hostname`. */
  hostname?: string | undefined;
  /** The text of a PEM file. Without it the server makes short-lived certificates of its own. */
  cert?: string | undefined;
  key?: string | undefined;
}

export interface DatagramOptions {
  /** Offers datagrams to pages that join with `webTransport()`. Deno needs `--unstable-net`. */
  webTransport?: WebTransportOptions | undefined;
}

/** @internal @throws `bad_option` */
export function checkWebTransport(options: WebTransportOptions): void {
  checkFields("bad_option", "options.webTransport", options, {
    port: optional(anInteger(0, 65_535)),
    publicPort: optional(anInteger(1, 65_535)),
    hostname: optional(aString),
    cert: optional(aString),
    key: optional(aString),
  });
  if ((options.cert === undefined) !== (options.key === undefined)) {
    fail("bad_option", "options.webTransport needs both cert and key, or neither.");
  }
}
