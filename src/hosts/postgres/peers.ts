// How one process reaches another, at the address that it listens on:
//
//   POST /.rollroom/call     JSON: a target and a call, or a range of running rooms
//   GET  /.rollroom/socket   a WebSocket for one page, with the target in its query. The owner sends
//                            its proof, the caller an `Introduction`, and then the page's messages pass
//
// Each request shows the password of the process that it is meant for, and each answer that
// process's proof. So a stranger is refused, and so is a later process at the same address.
import WebSocket from "ws";
import { type Bytes, fromUtf8, utf8 } from "../../base/bytes.ts";
import { messageOf, quietly } from "../../base/error.ts";
import { Moved } from "../../protocol/closing.ts";
import { errorOf } from "../../protocol/http-error.ts";
import type { RoomRange } from "../../server/host.ts";
import { wrapWebSocket } from "../../server/http/web-socket.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import { proxyPlayer } from "../../server/relay/player-proxy.ts";
import type { UpstreamEvents } from "../../server/relay/upstream.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Member } from "./database.ts";
import type { Membership } from "./membership.ts";
import { type AnyCall, type Arrival, CutOff, type Entrance } from "./owned.ts";
import { OutOfReach } from "./probes.ts";
import type { Target } from "./targets.ts";

export const CALL_PATH = "/.rollroom/call";
export const SOCKET_PATH = "/.rollroom/socket";
export const PASSWORD_HEADER = "rollroom-password";
export const PROOF_HEADER = "rollroom-proof";
/** The statuses for `Moved` and `CutOff`, which no refusal has. */
export const MOVED_STATUS = 421;
export const CUT_OFF_STATUS = 504;

/** A network that drops packets gives no error. */
const ANSWER_TIMEOUT_MS = 30_000;
const DIAL_TIMEOUT_MS = 5000;

export type PeerRequest =
  { readonly target: Target; readonly call: AnyCall } | { readonly running: RoomRange };

/** An `Arrival`, as JSON. */
export interface Introduction
  extends Omit<Arrival, "caller">,
    Omit<Arrival["caller"], "request" | "env"> {
  readonly url: string;
  readonly headers: [string, string][];
}

function introduce({ caller: { request, env: _, ...source }, ...rest }: Arrival): Bytes {
  const it: Introduction = { ...source, ...rest, url: request.url, headers: [...request.headers] };
  return utf8(JSON.stringify(it));
}

/** The other processes, as this one calls them. */
export class Peers {
  readonly #membership: Membership;
  readonly #options: LogOptions;
  /** When each was last logged as out of reach. */
  readonly #loggedAtMs = new Map<string, number>();

  constructor(membership: Membership, options: LogOptions) {
    this.#membership = membership;
    this.#options = options;
  }

  /** Gives JSON's value, or a replay's stream. @throws `Moved`, `CutOff`, or the refusal. */
  async call(member: Member, request: PeerRequest): Promise<unknown> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const [timer, unwatch] = [setTimeout(abort, ANSWER_TIMEOUT_MS), this.#watch(member, abort)];
    const failed = (thrown: unknown): never => {
      this.#unreachable(member, messageOf(Object(thrown).cause ?? thrown));
      throw new CutOff();
    };
    try {
      const response = await fetch(`http://${member.address}${CALL_PATH}`, {
        method: "POST",
        headers: { [PASSWORD_HEADER]: member.password },
        body: JSON.stringify(request),
        redirect: "error",
        signal: controller.signal,
      }).catch(failed);
      const { ok, status, headers, body } = response;
      const isProved = headers.get(PROOF_HEADER) === member.proof;
      if (!isProved) this.#unreachable(member, "something else answers there");
      if (!isProved || status === MOVED_STATUS || status === CUT_OFF_STATUS) {
        await body?.cancel().catch(() => {});
        throw isProved && status === CUT_OFF_STATUS ? new CutOff() : new Moved();
      }
      if (!ok) throw await errorOf(response);
      return headers.get("content-type")?.includes("json")
        ? await response.json().catch(failed)
        : body;
    } finally {
      clearTimeout(timer);
      unwatch();
    }
  }

  /** Opens a socket for one page, and resolves once `member` owns the target. @throws `Moved` */
  enter(member: Member, target: Target): Promise<Entrance> {
    const query = new URLSearchParams({ target: JSON.stringify(target) });
    const link = new WebSocket(`ws://${member.address}${SOCKET_PATH}?${query}`, {
      headers: { [PASSWORD_HEADER]: member.password },
      perMessageDeflate: false,
    });
    return new Promise((resolve, reject) => {
      let events: UpstreamEvents | undefined;
      let isProved = false;
      let isOver = false;
      const end = (code = 1006): void => {
        if (isOver) return;
        isOver = true;
        clearTimeout(timer);
        unwatch();
        quietly(() => link.terminate());
        reject(new Moved());
        events?.closed(code);
      };
      const [timer, unwatch] = [setTimeout(end, DIAL_TIMEOUT_MS), this.#watch(member, end)];
      const accept = (client: Socket, arrival: Arrival): SocketHandlers => {
        if (isOver) throw new Moved();
        const connect = (given: UpstreamEvents): Socket => {
          events = given;
          return wrapWebSocket(link as never);
        };
        const handlers = proxyPlayer(client, [introduce(arrival)], connect, () => new Moved());
        events?.opened();
        return handlers;
      };
      link.on("message", (data: Buffer) => {
        if (isProved) return events?.received(data);
        isProved = fromUtf8(data) === member.proof;
        clearTimeout(timer);
        return isProved ? resolve({ accept, cancel: end }) : end();
      });
      // Later, since Bun may report a close from inside `close`.
      link.on("close", (code) => queueMicrotask(() => end(code)));
      link.on("error", (thrown) => {
        if (!(isProved || isOver)) {
          this.#unreachable(member, messageOf(thrown));
          reject(new OutOfReach());
        }
        end();
      });
    });
  }

  #watch(member: Member, listener: () => void): () => void {
    return this.#membership.watch(member.id, listener);
  }

  #unreachable({ id, address }: Member, why: string): void {
    const nowMs = performance.now();
    for (const [it, atMs] of this.#loggedAtMs)
      if (nowMs - atMs > 10_000) this.#loggedAtMs.delete(it);
    if (this.#loggedAtMs.has(id)) return;
    this.#loggedAtMs.set(id, nowMs);
    const message = `The process at ${address} cannot be reached (${why}). If it is running, give it an address that the others can reach.`;
    writeLog(this.#options, { level: "warn", event: "process_unreachable", roomId: "", message });
  }
}
