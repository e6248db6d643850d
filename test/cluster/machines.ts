// A cluster's real hosts in virtual time. Each machine has its own timers, clock and network, which
// are told apart by the context that a callback runs in.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { vi } from "vitest";
import { Processor, VirtualTime } from "../../src/base/virtual-time.ts";
import { ClusterHost } from "../../src/hosts/postgres/host.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { bytesIn } from "../../src/server/runner/storage.ts";
import { ModelDatabase } from "./model.ts";

const METHODS = ["register", "commit", "unregister", "find", "survey", "read", "readRow"];
const QUERY_TIMEOUT_MS = 5000;
const CAPS = {
  maxRooms: 100,
  maxRoomsPerAddress: 100,
  maxStoredRooms: 100,
  maxMemoryBytes: 1e9,
  maxStoredBytes: 1e9,
};

export class Machines {
  time = new VirtualTime();
  model = new ModelDatabase(() => this.time.nowMs);
  all = [];
  /** Until then every query fails. */
  databaseDownUntilMs = 0;
  /** How fast the database takes a commit's rows. */
  bytesPerMs = Infinity;
  #current = new AsyncLocalStorage();

  constructor(dice, game, options) {
    Object.assign(this, { dice, game, options });
    const setTimeout = (run, ms = 0, ...args) => {
      const machine = this.#current.getStore();
      let isCancelled = false;
      const fire = () => this.on(machine, () => isCancelled || run(...args));
      this.time.after(Math.max(1, ms) / machine.rate, fire);
      return { cancel: () => (isCancelled = true) };
    };
    const setInterval = (run, ms) => {
      const timer = {};
      const again = () =>
        Object.assign(
          timer,
          setTimeout(() => again() && run(), ms),
        );
      return again();
    };
    const cancel = (timer) => timer.cancel();
    const fetch = (url, init) => this.#fetch(url, init);
    const ours = { setTimeout, setInterval, clearTimeout: cancel, clearInterval: cancel, fetch };
    this.restore = () => {
      vi.unstubAllGlobals();
      delete performance.now;
      Math.random = random;
      this.#current.disable();
    };
    for (const [name, stub] of Object.entries(ours)) {
      const real = globalThis[name];
      vi.stubGlobal(name, (...args) => {
        const isOurs = name.startsWith("clear") ? args[0]?.cancel : this.#current.getStore();
        return (isOurs ? stub : real)(...args);
      });
    }
    const [now, random] = [performance.now.bind(performance), Math.random];
    performance.now = () => {
      const machine = this.#current.getStore();
      return machine ? this.time.nowMs * machine.rate - machine.missedMs : now();
    };
    Math.random = () => dice.next();
  }

  /** Runs `work` as that machine, once it is not frozen, and never if it is dead. */
  on(machine, work) {
    machine.processor.run(() => machine.isDead || this.#current.run(machine, work));
  }

  /** `own` is the game and the options in which it differs from the others. */
  start({ game = this.game, ...own } = {}) {
    const machine = {
      port: this.all.length + 1,
      processor: new Processor(this.time),
      rate: 0.98 + 0.04 * this.dice.next(),
      /** What its clock has not counted, as when a virtual machine is suspended. */
      missedMs: 0,
      cutUntilMs: 0,
      losesUntilMs: 0,
      logs: [],
    };
    this.all.push(machine);
    const entries = METHODS.map((name) => [name, (...args) => this.#query(machine, name, args)]);
    const database = { ...Object.fromEntries(entries), close() {} };
    const options = { ...this.options, ...own, log: (entry) => machine.logs.push(entry) };
    this.on(machine, () => {
      const deployment = deploymentOf(game, options);
      machine.host = new ClusterHost(deployment, { caps: CAPS }, database, { leaseMs: 3000 });
      machine.host.listening({ hostname: "machine", port: machine.port }).then(
        () => Object.assign(machine, { isUp: true }),
        () => Object.assign(machine, { isDead: true }),
      );
    });
    return machine;
  }

  /** What `work` gives on that machine within `forMs`: its value, its error's code, or "no answer". */
  async outcome(machine, forMs, work) {
    let outcome = "no answer";
    this.on(machine, async () => {
      outcome = await work(machine.host).catch(({ code }) => code);
    });
    await this.run(forMs);
    return outcome;
  }

  /** `each` is called whenever all that can happen in one instant has. */
  async run(forMs, each = () => {}) {
    const untilMs = this.time.nowMs + forMs;
    while (this.time.nextMs <= untilMs) {
      this.time.runUntil(this.time.nextMs);
      await setImmediate();
      each();
    }
    this.time.runUntil(untilMs);
  }

  /** A message waits out a cut, and so may arrive long after its sender has given up. */
  #cross(machine, arrive, bytes = 0) {
    const { time, dice } = this;
    const takesMs = 0.2 + 5 * dice.next() ** 3 + bytes / this.bytesPerMs;
    time.at(Math.max(time.nowMs, machine.cutUntilMs) + takesMs, arrive);
  }

  #query(machine, name, args) {
    const sent = structuredClone(args);
    const bytes = (sent[1]?.changes ?? []).reduce((sum, { rows }) => sum + bytesIn(rows), 0);
    return new Promise((resolve, reject) => {
      const fail = (why) => this.on(machine, () => reject(new Error(why)));
      const cancel = this.time.after(QUERY_TIMEOUT_MS, () => fail("timeout"));
      const run = () => {
        const isLossy = this.time.nowMs < machine.losesUntilMs;
        if (this.time.nowMs < this.databaseDownUntilMs) return fail("refused");
        if (isLossy && this.dice.chance(0.3)) {
          // The connection breaks, and the statement still runs, perhaps after its retry.
          this.time.after(400 * this.dice.next() ** 2, () => this.model[name](...sent));
          return fail("reset");
        }
        const answer = structuredClone(this.model[name](...sent));
        this.#cross(machine, () => {
          cancel();
          this.on(machine, () => resolve(answer));
        });
      };
      this.#cross(machine, run, bytes);
    });
  }

  #fetch(url, { signal, ...init }) {
    const [from, to] = [this.#current.getStore(), this.all[new URL(url).port - 1]];
    return new Promise((resolve, reject) => {
      const back = (settle) => this.time.after(1, () => this.on(from, settle));
      signal.addEventListener("abort", () => reject(new Error("aborted")));
      this.time.after(1, () => {
        if (to.isDead) return back(() => reject(new Error("refused")));
        this.on(to, async () => {
          const response = await to.host.intercept()(new Request(url, init));
          const isLost = this.time.nowMs < from.losesUntilMs && this.dice.chance(0.3);
          back(() => (isLost ? reject(new Error("reset")) : resolve(response)));
        });
      });
    });
  }
}
