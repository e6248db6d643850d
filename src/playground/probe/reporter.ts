import { loadDigest } from "../../base/digest.ts";
import { messageOf } from "../../base/error.ts";
import type { Client } from "../../client-sdk/client.ts";
import { identityOf } from "../../protocol/identity.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import type { Mark, Sample, Settings, StateTree, ToPanel } from "../messages.ts";
import type { Segment } from "../segments.ts";
import { type Past, playTo } from "./past.ts";
import { record } from "./recorder.ts";
import { treeRows } from "./tree-rows.ts";

const REPORT_MS = 125;
/** In one report. A game that emits more would only paint the timeline solid. */
const MAX_MARKS = 32;

/** Reports on one client to the panel, and can have its page draw the past. */
export class Reporter {
  readonly client: Client;
  readonly server: string;
  readonly #post: (message: ToPanel) => void;
  readonly #settings: () => Settings;
  readonly #timer = setInterval(() => this.#report(), REPORT_MS);
  readonly #samples: Sample[] = [];
  readonly #marks: Mark[] = [];
  #counted = { rollbacks: 0, resimulatedFrames: 0 };
  #past: Past | undefined;
  #stopped = false;

  constructor(
    client: Client,
    server: string,
    post: (message: ToPanel) => void,
    settings: () => Settings,
  ) {
    const { game } = client.mode.simulation;
    this.client = client;
    this.server = server;
    this.#post = post;
    this.#settings = settings;
    const draw = client.view.bind(client);
    client.view = () => (this.#past ? this.#past.simulation.state : draw());
    this.#listen();
    this.#sample();
    void loadDigest().then(() => {
      const { id: roomId, playerId, welcome, mode } = client;
      const { payload = "", createdAtMs = 0 } = welcome ?? {};
      const room = { server, roomId, createdAtMs, epoch: mode.epoch, playerId, payload };
      const {
        tickRate,
        mode: { hidesState },
      } = game;
      post({ type: "joined", room: { ...room, identity: identityOf(game), tickRate, hidesState } });
      record(client, (message) => this.#stopped || post(message));
    });
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
    this.show(undefined);
  }

  show(past: { segment: Segment; frame: number } | undefined): void {
    this.#past?.simulation.dispose();
    this.#past = undefined;
    if (!past) return;
    this.#past = playTo(this.client.mode.simulation, past.segment, past.frame);
    if (!this.#past) this.#post({ type: "cannot show", frame: past.frame });
  }

  #listen(): void {
    const { client } = this;
    const mark = (kind: Mark["kind"], text: string): void => {
      if (this.#marks.length < MAX_MARKS) this.#marks.push({ atMs: Date.now(), kind, text });
    };
    client.on("late", ({ frame, appliedFrame }) =>
      mark("late", `An input for frame ${frame} went into frame ${appliedFrame}`),
    );
    client.on("desync", (desync) => {
      mark("desync", `Desync on frame ${desync.frame}`);
      this.#post({ type: "desync", desync });
    });
    for (const name of Object.keys(client.mode.simulation.game.effects)) {
      client.onEffect(name, {
        play: (_, { frame }) => mark("effect", `${name}, on frame ${frame}`) as never,
        cancel: (_, __, { frame }) =>
          mark("cancelled", `${name}, on frame ${frame}, was cancelled`),
      });
    }
  }

  #sample(): void {
    if (this.#stopped) return;
    const { stats, mode } = this.client;
    const rollbacks = stats.rollbacks - this.#counted.rollbacks;
    const frames = stats.resimulatedFrames - this.#counted.resimulatedFrames;
    this.#counted = stats;
    this.#samples.push({
      atMs: Date.now(),
      confirmed: this.client.confirmed.frame,
      predicted: mode.simulation.frame + stats.predictionFrames,
      rollback: rollbacks && frames / rollbacks,
    });
    requestAnimationFrame(() => this.#sample());
  }

  #report(): void {
    const { status, error, stats } = this.client;
    const [samples, marks] = [this.#samples.splice(0), this.#marks.splice(0)];
    const why = error ? `${error.code}: ${error.message}` : undefined;
    this.#post({ type: "report", status, error: why, rttMs: stats.rttMs, samples, marks });
    const { openPaths } = this.#settings();
    if (openPaths) this.#post({ type: "tree", tree: this.#tree(new Set(openPaths)) });
  }

  #tree(open: ReadonlySet<string>): StateTree {
    const { client } = this;
    const shown = (state: unknown): unknown => {
      try {
        return inspectState(client.mode.simulation.game, state);
      } catch (thrown) {
        return `(${messageOf(thrown)})`;
      }
    };
    if (this.#past) {
      const { simulation, stateBefore } = this.#past;
      const state = shown(simulation.state);
      const before = stateBefore === undefined ? simulation.frame : simulation.frame - 1;
      return {
        titles: [`frame ${before}`, `frame ${simulation.frame}`],
        rows: treeRows(stateBefore ?? state, state, open),
      };
    }
    const { confirmed, predicted } = client;
    const source = client.mode.simulation.game.mode.hidesState ? "sent" : "confirmed";
    return {
      titles: [`${source} ${confirmed.frame}`, `predicted ${predicted.frame}`],
      rows: treeRows(shown(confirmed.state), shown(predicted.state), open),
    };
  }
}
