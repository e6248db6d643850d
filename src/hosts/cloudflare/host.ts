// Cloudflare as a host: each call and each socket goes to its Durable Object through `fetch`.
//
// Workers RPC would need the class to extend one from `cloudflare:workers`, which Node cannot import
// and esbuild refuses unless the user marks it external. RPC is also missing before compatibility
// date 2024-04-03, and at 2025-01-01 still drops a thrown error's `code`.
import type { Context } from "hono";
import { type DirectoryId, directoryName } from "../../matchmaking/queues.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { errorOf } from "../../protocol/http-error.ts";
import { demandOf } from "../../room/calls.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import type { Caller } from "../../server/admission/access.ts";
import { sourceOf } from "../../server/admission/address.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Host } from "../../server/host.ts";
import { bearerToken, type RoomPlatform } from "../../server/http/platform.ts";
import { wrapWebSocket } from "../../server/http/web-socket.ts";
import { addressName, CALL_URL } from "./names.ts";
import { type Destination, Namespace, type PlacementOptions } from "./namespace.ts";
import { upgrade } from "./platform.ts";

/** An isolate has 128 MB in all. */
const UPLOAD_BYTES = 20 << 20;

/** What the worker and all of its objects share. */
export class Cloudflare<Env> implements RoomPlatform<Env> {
  readonly deployment: Deployment<Env>;
  readonly uploadBytes = UPLOAD_BYTES;
  readonly #placement: PlacementOptions;
  readonly #namespace: Namespace;

  constructor(deployment: Deployment<Env>, placement: PlacementOptions) {
    this.deployment = deployment;
    this.#placement = placement;
    this.#namespace = new Namespace({ ...placement, log: deployment.options.log });
  }

  readonly caller = (c: Context): Caller<Env> => this.callerOf(c.req.raw, c.env);

  readonly host = (c: Context): Host<Env> => this.hostOf(c.env);

  /** The worker itself opens a socket only to refuse it. */
  readonly upgrade: RoomPlatform<Env>["upgrade"] = (_, accept) =>
    upgrade((socket) => {
      socket.accept();
      accept(wrapWebSocket(socket));
    });

  /** On the free plan a worker has 10 ms for a request, and an object 30 s. */
  readonly forwardUpload = async (c: Context): Promise<Response> => {
    const { raw } = c.req;
    const body = raw.bodyUsed ? await c.req.arrayBuffer() : raw.body;
    const to = this.#near(addressName(this.caller(c).address));
    const response = await this.#namespace.fetch(c.env, to, () => new Request(raw, { body }), 0);
    return new Response(response.body, response);
  };

  callerOf(request: Request, env: Env): Caller<Env> {
    const { headers } = request;
    // Cloudflare sets this header itself, whatever the client sent.
    const peer = headers.get("cf-connecting-ip") ?? undefined;
    const { relaySecret } = this.deployment.options;
    return {
      request,
      env,
      token: bearerToken(request),
      ...sourceOf(headers, peer, { relaySecret }),
    };
  }

  hostOf(env: Env): Host<Env> {
    const send = async (to: Destination, request: (retries: number) => Request) => {
      const response = await this.#namespace.fetch(env, to, request);
      if (response.status >= 400) throw await errorOf(response);
      return response;
    };
    const post = (body: object) =>
      new Request(CALL_URL, { method: "POST", body: JSON.stringify(body) });
    const ask = async (to: Destination, call: object) => (await send(to, () => post(call))).json();
    return {
      rooms: {
        call: async (id, call) => {
          const callId = crypto.randomUUID();
          const response = await send(this.#room(id, demandOf(call).create), (retries) =>
            post({ ...call, attempt: { callId, isRetry: retries > 0 } }),
          );
          return call.name === "replay" ? response.body : response.json();
        },
        connect: (id, { caller }) => send(this.#room(id), () => new Request(caller.request)),
      },
      directories: {
        call: (id, call) => ask(this.#directory(id), call),
        connect: (id, { caller: { request } }) => {
          // In the address, since an object is not sure to see where its caller's request came from.
          const url = new URL(request.url);
          url.searchParams.set("region", regionOf(request));
          return send(this.#directory(id), () => new Request(url, request));
        },
      },
      spend: (charge) => ask(this.#near(addressName(charge.address)), charge),
    };
  }

  #room(name: string, create?: NewRoom): Destination {
    const { locationHint: usual } = this.#placement;
    const ours = typeof usual === "function" ? usual(name) : usual;
    return {
      name,
      locationHint: create?.locationHint || ours || create?.placement?.region || undefined,
    };
  }

  #directory(id: DirectoryId): Destination {
    return this.#near(directoryName(id), id.region);
  }

  /** What is no room goes where the server's rooms go, or to its region, or near its first caller. */
  #near(name: string, region?: string): Destination {
    const { locationHint: usual } = this.#placement;
    return { name, locationHint: (typeof usual === "string" && usual) || region || undefined };
  }
}
