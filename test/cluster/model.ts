// What the cluster's SQL does, in memory. database.test.ts holds the two together.
import { RECORDING_PREFIX } from "../../src/storage/rows.ts";

export class ModelDatabase {
  processes = new Map();
  owners = new Map();
  rows = new Map();
  records = new Map();
  #epoch = 0;

  constructor(now) {
    this.now = now;
  }

  register(profile, status, leaseMs, formerId) {
    this.unregister(formerId);
    this.processes.set(profile.id, { profile, status, last: 0, expiresMs: this.now() + leaseMs });
  }

  commit(id, { number, leaseMs, status, claims, changes }) {
    const process = this.processes.get(id);
    if (!process || process.expiresMs <= this.now() || process.last > number) return null;
    const epochOf = (name) => this.owners.get(name)?.id === id && this.owners.get(name).epoch;
    if (process.last < number) {
      if (changes.some(({ name, epoch }) => epochOf(name) !== epoch)) return null;
      for (const name of claims) {
        if (!this.owners.has(name)) this.owners.set(name, { id, epoch: ++this.#epoch });
      }
      for (const change of changes) this.#apply(change);
    }
    Object.assign(process, { last: number, status, expiresMs: this.now() + leaseMs });
    return new Map(claims.filter(epochOf).map((name) => [name, epochOf(name)]));
  }

  unregister(id) {
    this.processes.delete(id);
    for (const [name, owner] of this.owners) if (owner.id === id) this.owners.delete(name);
  }

  find(name) {
    const members = this.#members();
    const owner = members.find(({ id }) => id === this.owners.get(name)?.id) ?? null;
    const record = this.records.get(name);
    const room = record ? { version: record.version, region: record.region } : null;
    return { owner, room, members: owner ? [] : members };
  }

  survey(nowMs) {
    const members = this.#members();
    const due = [...this.records]
      .filter(([id, { alarmMs }]) => alarmMs <= nowMs && !this.owners.has(id))
      .map(([id, { version, region }]) => ({ id, version, region }));
    return { members, due, totals: { rooms: 0, bytes: 0, atMs: 0 }, gaveWay: [] };
  }

  read(name) {
    const rows = [...(this.rows.get(name) ?? [])].filter(
      ([key]) => !key.startsWith(RECORDING_PREFIX),
    );
    return { rows: new Map(rows), record: this.records.get(name) };
  }

  readRow(name, key) {
    return this.rows.get(name)?.get(key);
  }

  close() {}

  #members() {
    for (const [id, { expiresMs }] of this.processes)
      if (expiresMs <= this.now()) this.unregister(id);
    return [...this.processes.values()].map(({ profile, status }) => ({ ...profile, ...status }));
  }

  #apply({ name, erases, deleted, rows, record, releases }) {
    if (erases) for (const table of [this.rows, this.records]) table.delete(name);
    const stored = this.rows.get(name) ?? new Map();
    for (const key of deleted) stored.delete(key);
    for (const [key, value] of rows) stored.set(key, value);
    this.rows.set(name, stored);
    if (record) this.records.set(name, record);
    if (releases) this.owners.delete(name);
  }
}
