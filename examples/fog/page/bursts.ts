import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../game.ts";
import type { Effects, Point } from "../rules/types.ts";
import { FLARE_RADIUS, worthOf } from "../rules/walkers.ts";
import { around, disc, EMBER, glow, type Pen, ring, TURN, WRAITH } from "./pen.ts";

export type Room = ClientRoom<TypesOf<typeof game>>;

interface Look {
  readonly colour: string;
  readonly radius: number;
  readonly forMs: number;
  readonly text?: string;
}

interface Burst extends Look, Point {
  readonly atMs: number;
}

const LOOKS: { [Name in keyof Effects]: (data: Effects[Name]) => Look } = {
  gathered: ({ embers }) => ({ colour: EMBER, radius: 30, forMs: 600, text: `${worthOf(embers)}` }),
  banked: ({ points }) => ({ colour: "#ffe066", radius: 110, forMs: 1200, text: `+${points}` }),
  flared: () => ({ colour: "#fff6d8", radius: FLARE_RADIUS, forMs: 550 }),
  banished: () => ({ colour: WRAITH, radius: 55, forMs: 800 }),
  caught: () => ({ colour: "#ff4d5e", radius: 80, forMs: 1400, text: "Caught!" }),
};

/** The game's effects, as rings of sparks. One that turns out not to have happened is taken away. */
export class Bursts {
  readonly #bursts = new Set<Burst>();

  constructor(room: Room) {
    for (const name of Object.keys(LOOKS) as (keyof Effects)[]) this.#show(room, name);
  }

  #show<Name extends keyof Effects>(room: Room, name: Name): void {
    room.onEffect(name, {
      play: (data) => {
        const { x, y } = data as Point;
        const look = LOOKS[name](data as Effects[Name]);
        const burst = { ...look, x, y, atMs: performance.now() };
        this.#bursts.add(burst);
        // By a timer, since a hidden tab draws nothing.
        setTimeout(() => this.#bursts.delete(burst), look.forMs);
        return burst;
      },
      cancel: (burst) => this.#bursts.delete(burst),
    });
  }

  draw(pen: Pen): void {
    pen.save();
    Object.assign(pen, { font: "700 22px Georgia, serif", textAlign: "center", lineWidth: 2 });
    for (const burst of this.#bursts) {
      const { x, y, colour, text } = burst;
      const left = Math.max(0, 1 - (performance.now() - burst.atMs) / burst.forMs);
      const radius = burst.radius * (1 - left ** 4);
      pen.globalAlpha = left;
      glow(pen, burst, radius, `${colour}80`);
      ring(pen, burst, radius, colour);
      for (let i = 0; i < 14; i++)
        disc(pen, around(burst, (TURN * i) / 14, radius * (0.6 + (i % 3) / 4)), 3 * left, colour);
      pen.globalAlpha = Math.min(1, 3 * left);
      pen.fillStyle = "#fff";
      if (text) pen.fillText(text, x, y - 50 + 28 * left);
    }
    pen.restore();
  }
}
