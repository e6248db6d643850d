// A room's rows in its Durable Object's storage.

import type { RoomStorage } from "../../server/runner/storage.ts";
import { PAST_RECORDING, RECORDING_PREFIX, type Rows } from "../../storage/rows.ts";
import type { DurableStorage } from "./platform.ts";

/** An alarm comes with no request, so the room's id is stored beside its rows. */
const ID_KEY = "id";

export interface LoadedRoom {
  readonly id: string;
  readonly rows: Rows;
  readonly storage: RoomStorage;
}

export async function loadRoom(durable: DurableStorage, givenId?: string): Promise<LoadedRoom> {
  const rows = new Map([
    ...(await durable.list({ end: RECORDING_PREFIX })),
    ...(await durable.list({ start: PAST_RECORDING })),
  ]);
  const id = givenId ?? `${rows.get(ID_KEY)}`;
  let idRow = rows.delete(ID_KEY) ? {} : { [ID_KEY]: id };
  const storage: RoomStorage = {
    write(written, gated, deleted) {
      const entries = { ...idRow, ...Object.fromEntries(written) };
      idRow = {};
      return Promise.all([
        durable.put(entries, { allowUnconfirmed: !gated }),
        deleted.length && durable.delete(deleted, { allowUnconfirmed: true }),
      ]);
    },
    erase: () => Promise.all([durable.deleteAlarm(), durable.deleteAll()]),
    setAlarm: (atMs) => durable.setAlarm(Math.ceil(atMs), { allowUnconfirmed: true }),
    sync: () => durable.sync(),
    readRecording: () => (key) => durable.get(key, { noCache: true }),
  };
  return { id, rows: rows as Rows, storage };
}
