import type { Random } from "../sim/math/random.ts";
import type { VirtualPlayer } from "./player.ts";
import type { VirtualWorld } from "./world.ts";

const MEAN_GAP_MS = 1200;
/** The longest fault. It is past every timeout but the grace time. */
const LONGEST_MS = 8000;

type Fault = (world: VirtualWorld, player: VirtualPlayer, forMs: number, random: Random) => void;

const FAULTS: Fault[] = [
  (_, player, forMs) => player.cut(forMs),
  (_, player) => player.cut(),
  (_, player, forMs) => player.silence(forMs),
  (_, player, forMs) => player.stall(forMs),
  (_, player, forMs) => player.freeze(forMs),
  (_, player, forMs) => player.hide(forMs),
  (_, player, forMs, random) => player.jumpClock(random.pick([forMs, -forMs, 3_600_000])),
  (_, player) => player.client?.status !== "closed" && player.client && player.refresh(),
  // One direction dies, so that the two ends disagree about what got through.
  (_, { connection }, __, random) => {
    if (connection) random.pick([connection.up, connection.down]).broken = true;
  },
  (world, _, forMs) => world.crash(forMs / 2),
  (world, _, forMs) => world.restart(forMs / 2),
  (world, _, forMs) => world.freeze(forMs),
  (world, _, forMs, random) => world.jumpClock(random.pick([forMs, -forMs, -3_600_000])),
];

function planUdpOutages(world: VirtualWorld, player: VirtualPlayer, durationMs: number): void {
  const random = world.fork();
  for (let atMs = 0; ; ) {
    atMs += 2 * LONGEST_MS * random.next();
    if (atMs >= durationMs) return;
    const forMs = LONGEST_MS * random.next() * random.next();
    world.time.after(atMs, () => player.blockUdp(forMs));
  }
}

/** Plans random faults over the next `durationMs`. Each run uses its own subset of the kinds. */
export function planFaults(world: VirtualWorld, durationMs: number): void {
  const random = world.fork();
  for (const player of world.players) {
    if (player.wantsDatagrams) planUdpOutages(world, player, durationMs);
  }
  const kinds = random.shuffle([...FAULTS]).slice(0, random.int(2, FAULTS.length));
  for (let atMs = 0; ; ) {
    // Squared, so that faults often land on top of each other, and short ones are the most common.
    const skewed = (): number => random.next() * random.next();
    atMs += 4 * MEAN_GAP_MS * skewed();
    if (atMs >= durationMs || !world.players.length) return;
    const forMs = Math.min(LONGEST_MS * skewed(), durationMs - atMs);
    const fault = random.pick(kinds);
    const player = random.pick(world.players);
    world.time.after(atMs, () => fault(world, player, forMs, random));
  }
}
