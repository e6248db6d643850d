// What must hold of a cluster, whatever has gone wrong in it. Each function returns its complaints.
import { windowAfter } from "../../src/matchmaking/queues.ts";

/** Watches every committed frame for a player who is in two rooms, or twice in one. */
export function watchSeats(cluster) {
  const problems = new Set();
  const namesByRoom = new Map();
  cluster.onCommit = (roomId, { roster, frame, state }) => {
    const names = roster.map(({ player }) => player.data.name);
    namesByRoom.set(roomId, new Set(names));
    if (new Set(names).size < names.length) problems.add(`${roomId} has a player twice.`);
    for (const { name } of state.joins.filter((join) => join.frame === frame)) {
      const rooms = [...namesByRoom].filter(([, seated]) => seated.has(name));
      if (rooms.length > 1) problems.add(`${name} has a seat in ${rooms.length} rooms.`);
    }
  };
  return problems;
}

const isPlaying = ({ value }) => value?.status === "connected";

/** A search has the fields that `Cluster.queue` gives it, and `name`, `queue`, `party` and `rating`. */
export function checkOutcomes(cluster, searches) {
  const problems = [];
  for (const { name, done, error, value, gaveUp, left, party } of searches) {
    if (error && !gaveUp) problems.push(`${name} got ${error.code}: ${error.message}`);
    if (value && !left && value.status !== "connected") problems.push(`${name} lost the seat.`);
    const friends = searches.filter((other) => party && other.party === party && other.value);
    if ((value || !done) && friends.some((friend) => friend.value.id !== value?.id)) {
      problems.push(`${name} was parted from their party.`);
    }
  }
  for (const { name, queue, value } of searches.filter(isPlaying)) {
    const { size } = cluster.deployment.queues.get(queue);
    const firsts = value.confirmed.state.joins.filter(({ frame }) => frame === 1);
    if (size && firsts.length !== size) problems.push(`${name} is in a match that was not whole.`);
  }
  return problems;
}

/** Once all is calm: no one waits beside a seat, or beside others who would make a match. */
export function checkWaiting(cluster, searches) {
  const waiting = searches.filter(({ done }) => !done);
  const isWhole = ({ party }) =>
    !party || waiting.filter((other) => other.party === party).length === party.size;
  return waiting.filter(isWhole).flatMap((search) => {
    const { size, ratingWindow } = cluster.deployment.queues.get(search.queue);
    const window = windowAfter(ratingWindow, (search.waits.at(-1)?.waitedMs ?? 0) - 1000);
    const fits = (other) =>
      other.queue === search.queue && Math.abs(other.rating - search.rating) <= window;
    const beside = waiting.filter(isWhole).filter(fits);
    // The parties here are pairs and the sizes even, so enough players always make a match.
    return beside.length >= (size ?? 1) ? `${search.name} waits, and need not.` : [];
  });
}

/** Once all is calm: newcomers get every free seat of `queue` before a room is made for them. */
export async function checkFreeSeats(cluster, searches, queue) {
  const playing = searches.filter((search) => search.queue === queue && isPlaying(search));
  const ids = new Set(playing.map(({ value }) => value.id));
  const statuses = [...ids].map((id) => cluster.ask(id, "status"));
  const free = statuses.reduce((sum, it) => sum + it.maxPlayers - it.players.length, 0);
  const newcomers = Array.from(
    { length: free },
    (_, i) => cluster.queue(queue, { data: { name: `newcomer ${i}` } }).promise,
  );
  const elsewhere = (await cluster.settle(Promise.all(newcomers))).filter(({ id }) => !ids.has(id));
  return elsewhere.map(({ id }) => `${id} was made while a seat was free.`);
}
