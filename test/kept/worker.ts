// The game on workerd, with a way to read and write the rows of a room.
import { createWorker } from "rollroom/cloudflare";
import { servedFor } from "./served.ts";
import { ROOM_ID } from "./story.ts";

const worker = createWorker(...servedFor(KIND));

const toText = (row) =>
  typeof row === "string" ? row : { base64: btoa(String.fromCharCode(...row)) };
const fromText = (row) =>
  typeof row === "string" ? row : Uint8Array.from(atob(row.base64), (it) => it.charCodeAt(0));

export class Room extends worker.Room {
  constructor(state, env) {
    super(state, env);
    this.storage = state.storage;
  }

  async fetch(request) {
    if (new URL(request.url).pathname !== "/rows") return super.fetch(request);
    const given = request.method === "PUT" ? await request.json() : {};
    for (const [key, row] of Object.entries(given)) await this.storage.put(key, fromText(row));
    const rows = [...(await this.storage.list())].map(([key, row]) => [key, toText(row)]);
    return Response.json(Object.fromEntries(rows));
  }
}

export default worker.app.all("/rows", ({ env: { ROOMS }, req }) =>
  ROOMS.get(ROOMS.idFromName(req.query("id") ?? ROOM_ID)).fetch(req.raw),
);
