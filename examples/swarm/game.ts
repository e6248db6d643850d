// Each player is a beacon. Motes that it touches change colour and orbit it, whoever had them.
import { defineGame, input, plain, type SlabOf, slab, table } from "rollroom";

export const MOTES = 100_000;
export const WIDTH = 1280;
export const HEIGHT = 720;
export const REACH = 30;
export const BLAST_RADIUS = 220;
/** Frames from one blast to the next. */
export const RECHARGE = 60;
/** The `owner` of a mote that has none. Any other is a player's slot plus one. */
export const WILD = 0;

/** A power of two. */
const SEATS = 8;
const BEACON_SPEED = 5;
const BLAST_SPEED = 18;
const WILD_SPEED = 1;
const PULL = 0.6;
/** A mote that falls this far behind its beacon goes wild. */
const LEASH = 380;
/** How quickly a mote returns to its own speed. */
const STEADYING = 0.0015;

const swarm = slab({
  motes: table(MOTES, { x: "f32", y: "f32", vx: "f32", vy: "f32", owner: "u8" }),
});

export interface Beacon {
  playerId: number;
  x: number;
  y: number;
  vx: number;
  vy: number;
  /** Frames since its last blast, up to `RECHARGE`. */
  charge: number;
  motes: number;
}

/** Only the large table is a slab. The rest is plain data. */
export interface State {
  swarm: SlabOf<typeof swarm>;
  /** By slot. */
  beacons: (Beacon | null)[];
}

const clamp = (value: number, max: number): number => Math.min(max, Math.max(0, value));

function moveMotes({ swarm: { motes }, beacons }: State, frame: number): void {
  const { x: xs, y: ys, vx: vxs, vy: vys, owner: owners } = motes.columns;
  for (let i = 0, { count } = motes; i < count; i++) {
    const x = xs[i] as number;
    const y = ys[i] as number;
    let vx = vxs[i] as number;
    let vy = vys[i] as number;
    let owner = owners[i] as number;

    // A mote looks at one seat a frame, so a step costs the same for one player as for eight.
    const slot = (i + frame) & (SEATS - 1);
    const seen = beacons[slot];
    if (seen) {
      const dx = x - seen.x;
      const dy = y - seen.y;
      const squared = dx * dx + dy * dy;
      if (squared < REACH * REACH) {
        owner = slot + 1;
      } else if (
        seen.charge < SEATS &&
        squared < BLAST_RADIUS * BLAST_RADIUS &&
        owner !== slot + 1
      ) {
        owner = WILD;
        vx = (BLAST_SPEED * dx) / Math.sqrt(squared);
        vy = (BLAST_SPEED * dy) / Math.sqrt(squared);
      }
    }

    let speed = WILD_SPEED;
    const beacon = owner === WILD ? null : beacons[owner - 1];
    if (beacon) {
      const dx = beacon.x - x;
      const dy = beacon.y - y;
      const distance = Math.sqrt(dx * dx + dy * dy) || 1;
      vx += (PULL * dx) / distance;
      vy += (PULL * dy) / distance;
      // Faster motes settle on wider orbits.
      speed = 5.2 + (i & 127) / 32;
      if (distance > LEASH) owner = WILD;
      else beacon.motes++;
    }

    const gain = 1 + STEADYING * (speed * speed - vx * vx - vy * vy);
    if (x + vx * gain < 0 || x + vx * gain > WIDTH) vx = -vx;
    if (y + vy * gain < 0 || y + vy * gain > HEIGHT) vy = -vy;
    xs[i] = x + vx * gain;
    ys[i] = y + vy * gain;
    vxs[i] = vx * gain;
    vys[i] = vy * gain;
    owners[i] = owner;
  }
}

export default defineGame({
  name: "swarm",
  version: 1,
  // Against 60, this halves both the steps in a second and the steps in a rollback.
  tickRate: 30,
  maxPlayers: SEATS,
  input: { x: input.axis(), y: input.axis(), blast: input.press() },
  store: plain<State>({ parts: { swarm } }),

  setup({ random }): State {
    const state = { swarm: swarm.create(), beacons: Array(SEATS).fill(null) };
    for (let i = 0; i < MOTES; i++) {
      const heading = 2 * Math.PI * random.next();
      state.swarm.motes.spawn({
        x: WIDTH * random.next(),
        y: HEIGHT * random.next(),
        vx: WILD_SPEED * Math.cos(heading),
        vy: WILD_SPEED * Math.sin(heading),
      });
    }
    return state;
  },

  onJoin({ beacons }, { id, slot }) {
    // Three eighths of a turn apart, so that the first few start far from each other.
    const angle = Math.PI * (1 + (3 * slot) / 4);
    const x = (WIDTH / 2) * (1 + 0.5 * Math.cos(angle));
    const y = (HEIGHT / 2) * (1 + 0.5 * Math.sin(angle));
    beacons[slot] = { playerId: id, x, y, vx: 0, vy: 0, charge: RECHARGE, motes: 0 };
  },

  onLeave({ beacons, swarm: { motes } }, { slot }) {
    beacons[slot] = null;
    // Someone may take the slot on this same frame.
    const { owner } = motes.columns;
    for (let i = 0; i < motes.count; i++) if (owner[i] === slot + 1) owner[i] = WILD;
  },

  step(state, ctx) {
    for (const { slot, input } of ctx.players) {
      const beacon = state.beacons[slot] as Beacon;
      const speed = BEACON_SPEED / Math.max(1, Math.hypot(input.x, input.y));
      beacon.vx = clamp(beacon.x + speed * input.x, WIDTH) - beacon.x;
      beacon.vy = clamp(beacon.y + speed * input.y, HEIGHT) - beacon.y;
      beacon.x += beacon.vx;
      beacon.y += beacon.vy;
      if (beacon.charge < RECHARGE) beacon.charge++;
      else if (input.blast) beacon.charge = 0;
      beacon.motes = 0;
    }
    moveMotes(state, ctx.frame);
  },
});
