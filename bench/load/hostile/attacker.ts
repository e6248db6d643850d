import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { decodeDownstream, ERROR, WELCOME } from "../../../src/protocol/downstream.ts";
import { identityOf } from "../../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../../src/protocol/limits.ts";
import { encodeHello, encodePing } from "../../../src/protocol/upstream.ts";
import { socketUrl } from "../../../src/protocol/url.ts";
import { gameOf } from "../../../test/operating/fixture/game.ts";
import type { Host } from "../hosts.ts";

/** Talks to one host on loopback, until `signal` says that the try's time or memory is used up. */
export class Attacker {
  readonly host: Host;
  readonly signal: AbortSignal;
  readonly #identity = identityOf(gameOf());
  #requests = 0;

  constructor(host: Host, signal: AbortSignal) {
    this.host = host;
    this.signal = signal;
  }

  /** "created", or the refusal's code. Without `address`, each request claims a new one. */
  async create(body: string | Buffer, address?: string): Promise<string> {
    const from = address ?? `2001:db8:${(this.#requests++ % 0xffff).toString(16)}::1`;
    const headers = { "X-Forwarded-For": from, "CF-Connecting-IP": from };
    const init = { method: "POST", body, headers, signal: this.signal } as RequestInit;
    try {
      const response = await fetch(`${this.host.url}/rooms`, init);
      return ((await response.json()) as { error?: { code: string } }).error?.code ?? "created";
    } catch {
      return this.signal.aborted ? "cut off" : "no answer";
    }
  }

  /** Resolves with "welcomed" or the refusal's code. The socket pings until the try is over. */
  visit(roomId: string, changes: object = {}): Promise<{ answer: string; socket: WebSocket }> {
    const socket = new WebSocket(socketUrl(this.host.url, roomId));
    const secret = crypto.randomUUID();
    const fresh = { secret, instance: secret, attempt: 1, returning: false, epoch: 0, frame: 0 };
    const hello = { ...this.#identity, role: "player", json: "{}", ...fresh, ...changes };
    const timer = setInterval(() => {
      if (this.signal.aborted) socket.terminate();
      // It claims to have every frame, so that only its send buffer can give it away.
      else if (socket.readyState === WebSocket.OPEN) socket.send(encodePing(1e9));
    }, HEARTBEAT_MS);
    return new Promise((resolve) => {
      socket.on("open", () => socket.send(encodeHello(hello as never))).on("error", () => {});
      socket.on("message", (bytes: Buffer) => {
        const message = decodeDownstream(bytes);
        if (message.type === WELCOME) resolve({ answer: "welcomed", socket });
        if (message.type === ERROR) resolve({ answer: message.error.code, socket });
      });
      socket.on("close", () => {
        clearInterval(timer);
        resolve({ answer: "closed", socket });
      });
    });
  }

  /** Acts up to `times` times, so many at once, and counts the answers: "3 created, 9 server_full". */
  async repeat(times: number, atOnce: number, act: () => Promise<string>): Promise<string> {
    const counts = new Map<string, number>();
    let left = times;
    const work = async (): Promise<void> => {
      while (left-- > 0 && !this.signal.aborted) {
        const answer = await act();
        counts.set(answer, (counts.get(answer) ?? 0) + 1);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, work));
    return [...counts].map(([answer, count]) => `${count} ${answer}`).join(", ");
  }

  wait(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal }).catch(() => {});
  }

  logged(text: string): number {
    return this.host.lines.filter((line) => line.includes(text)).length;
  }
}
