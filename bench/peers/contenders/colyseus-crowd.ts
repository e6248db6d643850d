// The game of bench/crowd on Colyseus, with a `StateView` for each player. The same rules run on
// plain objects. What a page draws is copied into the schema once for each patch, which costs less
// than changing the schema on every frame, and a grid finds what has come into each player's sight.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { Client as Sdk } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { stepWorld } from "../../../examples/blobs/rules/step.ts";
import {
  addPlayer,
  createWorld,
  type Point,
  SIDE,
  sightOf,
  TICK_RATE,
} from "../../../examples/blobs/rules/world.ts";
import { answer } from "../../child-process.ts";
import { type Case, ROOM_ID, STATE_SEND_HZ } from "../../crowd/cases.ts";
import { play } from "../../crowd/hand.ts";
import { meterServer } from "../../crowd/meter.ts";
import { seeded } from "../workload.ts";

const MAX_PLAYERS = 256;
const SQUARE = 250;
const COLUMNS = SIDE / SQUARE + 1;
const AIM_STEPS = 32_767 / Math.PI;

// Sixteen bits across the world are about as fine as the other side's `precision` of 0.1.
const place = () => t.quantized({ min: 0, max: SIDE });
const Cell = schema(
  { x: place(), y: place(), radius: t.quantized({ min: 0, max: SIDE }), owner: t.uint16() },
  "Cell",
);
const Pellet = schema({ x: t.uint16(), y: t.uint16() }, "Pellet");
const Leader = schema({ id: t.uint16(), mass: t.uint16(), x: t.uint16(), y: t.uint16() }, "Leader");
const Drawn = schema(
  {
    names: t.map("string"),
    board: t.array(Leader),
    cells: t.map(Cell).view(),
    food: t.map(Pellet).view(),
  },
  "Drawn",
);

/** Ties an entity of the rules to its copy in the schema. Its own fields are the faster to read. */
interface Item<Copy = InstanceType<typeof Cell | typeof Pellet>> extends Point {
  radius: number;
  isGone: boolean;
  readonly copy: Copy;
  /** By seat. */
  readonly shownTo: Uint8Array;
}

interface Seat {
  readonly id: number;
  readonly input: { aim: number; split: boolean };
  readonly view: StateView;
  shown: Item[];
}

function itemOf<Copy>(copy: Copy): Item<Copy> {
  return { x: -1, y: -1, radius: 0, isGone: false, copy, shownTo: new Uint8Array(MAX_PLAYERS) };
}

const squareOf = (value: number): number =>
  Math.max(0, Math.min(COLUMNS - 1, Math.floor(value / SQUARE)));

const random = seeded("crowd");
const world = createWorld(random);
let frame = 0;

class Crowd extends Room {
  override maxClients = MAX_PLAYERS;
  readonly #drawn = new Drawn();
  readonly #seats = new Map<Client, Seat>();
  readonly #cells = new Map<number, Item<InstanceType<typeof Cell>>>();
  readonly #food = [...world.food].map(([row, pellet]) => {
    const item = itemOf(new Pellet(pellet));
    this.#drawn.food.set(`${row}`, item.copy);
    return { pellet, item };
  });
  readonly #grid = Array.from({ length: COLUMNS * COLUMNS }, (): Item[] => []);
  #board = world.board;

  override onCreate(): void {
    this.state = this.#drawn;
    this.patchRate = 1000 / STATE_SEND_HZ;
    this.onMessageBytes(0, (client: Client, bytes: Uint8Array) => {
      const { input } = this.#seats.get(client) as Seat;
      input.aim = new DataView(bytes.buffer, bytes.byteOffset).getInt16(0) / AIM_STEPS;
      input.split ||= bytes.length > 2;
    });
    this.setFixedTimestep(() => {
      const seats = [...this.#seats.values()];
      stepWorld(world, seats, { frame: ++frame, random, inRoom: true });
      for (const { input } of seats) input.split = false;
    }, TICK_RATE);
  }

  override onJoin(client: Client): void {
    const id = this.#seats.size;
    client.view = new StateView();
    this.#seats.set(client, { id, input: { aim: 0, split: false }, view: client.view, shown: [] });
    addPlayer(world, id, `Player ${id}`, random);
    this.#drawn.names.set(`${id}`, `Player ${id}`);
  }

  override onBeforePatch(): void {
    for (const square of this.#grid) square.length = 0;
    const widest = this.#copyCells();
    for (const { pellet, item } of this.#food) this.#place(item, pellet);
    if (this.#board !== world.board) {
      this.#board = world.board;
      for (const [i, leader] of world.board.entries()) {
        const row = this.#drawn.board[i];
        if (row) row.assign(leader);
        else this.#drawn.board.push(new Leader(leader));
      }
    }
    for (const seat of this.#seats.values()) this.#refresh(seat, widest);
  }

  #place(item: Item, { x, y }: Point): void {
    if (item.x !== x) item.copy.x = item.x = x;
    if (item.y !== y) item.copy.y = item.y = y;
    this.#grid[squareOf(y) * COLUMNS + squareOf(x)]?.push(item);
  }

  /** Returns the largest radius. */
  #copyCells(): number {
    for (const [id, item] of this.#cells) {
      if (world.cells.has(id)) continue;
      item.isGone = true;
      this.#cells.delete(id);
      this.#drawn.cells.delete(`${id}`);
    }
    let widest = 0;
    for (const cell of world.cells.values()) {
      let item = this.#cells.get(cell.id);
      if (!item) {
        item = itemOf(new Cell({ owner: cell.owner }));
        this.#cells.set(cell.id, item);
        this.#drawn.cells.set(`${cell.id}`, item.copy);
      }
      if (item.radius !== cell.radius) item.copy.radius = item.radius = cell.radius;
      this.#place(item, cell);
      widest = Math.max(widest, cell.radius);
    }
    return widest;
  }

  /** Tells a view only of what has come into sight or left it. */
  #refresh(seat: Seat, widest: number): void {
    const { id, view } = seat;
    const { x, y, radius } = sightOf(world, id);
    const sees = (it: Item): boolean =>
      (it.x - x) * (it.x - x) + (it.y - y) * (it.y - y) <=
      (radius + it.radius) * (radius + it.radius);
    seat.shown = seat.shown.filter((item) => {
      if (item.isGone) return false;
      if (sees(item)) return true;
      item.shownTo[id] = 0;
      view.remove(item.copy);
      return false;
    });
    const reach = radius + widest;
    for (let row = squareOf(y - reach); row <= squareOf(y + reach); row++) {
      for (let column = squareOf(x - reach); column <= squareOf(x + reach); column++) {
        for (const item of this.#grid[row * COLUMNS + column] as Item[]) {
          if (!sees(item) || item.shownTo[id]) continue;
          item.shownTo[id] = 1;
          seat.shown.push(item);
          view.add(item.copy);
        }
      }
    }
  }
}

answer({
  measureServer: meterServer(() => ({
    frames: frame,
    players: world.names.size,
    cells: world.cells.size,
  })),

  async serve(): Promise<string> {
    // As its warning advises for a large state.
    Encoder.BUFFER_SIZE = 1 << 20;
    const http = createServer();
    const transport = new WebSocketTransport({ server: http });
    const server = new Server({ transport, greet: false, gracefullyShutdown: false });
    server.define(ROOM_ID, Crowd);
    await Promise.all([once(http, "listening"), server.listen(0, "127.0.0.1")]);
    return `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  },

  /** Only the first player decodes the patches, as on the other side. */
  async fill(_: Case, url: string, players: number): Promise<void> {
    for (let player = 0; player < players; player++) {
      const room = await new Sdk(url).joinOrCreate(ROOM_ID);
      room.onLeave((code) => {
        throw new Error(`A client fell out, with the code ${code}.`);
      });
      if (player) room.connection.events.onmessage = () => {};
      else while (!room.state?.food?.size) await new Promise((it) => room.onStateChange.once(it));
      play(player, ({ aim, split }) => {
        const steps = Math.trunc(aim * AIM_STEPS);
        room.sendBytes(0, Uint8Array.of(steps >> 8, steps, ...(split ? [1] : [])));
      });
    }
  },
});
