import type { Hono } from "hono";
import { type Charge, Limiter, perMinute } from "../../server/admission/limiter.ts";
import { createRoute } from "../../server/http/create-route.ts";
import { refusingApp } from "../../server/http/socket-routes.ts";
import type { Cloudflare } from "./host.ts";
import { CALL_URL } from "./names.ts";
import { deadlineTimer } from "./timer.ts";

/** One address: its counts, which so hold across isolates, and its large uploads. It stores nothing. */
export class AddressObject<Env> {
  readonly #env: Env;
  readonly #cloudflare: Cloudflare<Env>;
  readonly #limiter: Limiter;
  readonly #stayAwakeUntil = deadlineTimer(() => {});
  #refilledAtMs = 0;
  #uploads: Hono | undefined;

  constructor(env: Env, cloudflare: Cloudflare<Env>) {
    this.#env = env;
    this.#cloudflare = cloudflare;
    this.#limiter = new Limiter(cloudflare.deployment.options);
  }

  async fetch(request: Request): Promise<Response> {
    if (request.url === CALL_URL) return Response.json(this.#spend(await request.json()));
    const cloudflare = this.#cloudflare;
    const { deployment } = cloudflare;
    this.#uploads ??= refusingApp(deployment.options, cloudflare).all(
      "*",
      createRoute(deployment, cloudflare),
    );
    const response = await this.#uploads.fetch(request, this.#env as object);
    // A refusal that comes before the end of the body would reach the caller as a broken connection.
    if (!request.bodyUsed) await request.body?.pipeTo(new WritableStream()).catch(() => {});
    return response;
  }

  /** The counts are in memory, so the object stays awake until all that was spent has come back. */
  #spend(charge: Charge): boolean {
    const isAllowed = this.#limiter.spend(charge);
    if (isAllowed && charge.count > 0) {
      const refillMs = 60_000 / perMinute(this.#cloudflare.deployment.options, charge.allowance);
      const nowMs = Date.now();
      this.#refilledAtMs = Math.min(Math.max(this.#refilledAtMs, nowMs) + refillMs, nowMs + 60_000);
      this.#stayAwakeUntil(this.#refilledAtMs);
    }
    return isAllowed;
  }
}
