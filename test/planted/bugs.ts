// Bugs that the tests must catch: see `npm run planted` in test/README.md.
// `find` occurs once in `file`, and `tests` are the files under test/ to try first. In a slow file,
// `title` narrows that to the tests that have it in their names.

const admin = [
  {
    name: "the index of users keeps a room that was deleted",
    file: "src/hosts/process/sqlite/store.ts",
    find: "setSeatedUsers(db, roomId, []);",
    replace: "",
    tests: ["operating/seated-users"],
  },
  {
    name: "a clip starts at the replay's first snapshot",
    file: "src/storage/export-replay.ts",
    find: "await startRowOf(plan, read)",
    replace: "plan.firstRow",
    tests: ["replay/clips"],
  },
];

const pongs = { file: "src/stream/peer.ts", tests: ["netcode/heartbeats"] };
const heldPongs = [
  {
    name: "a pong's wait for the frames counts as the link's",
    find: "heldMs: nowMs - ping.atMs",
    replace: "heldMs: 0",
    ...pongs,
  },
  {
    name: "a pong that no frame took along is lost",
    find: "this.#sendWaitingPong(atMs);",
    replace: "",
    ...pongs,
  },
];

const sharedClock = { file: "src/room/match/shared-clock.ts", tests: ["netcode/shared-clock"] };
const presence = { tests: ["netcode/presence"] };
const duels = [
  {
    name: "one link drags a shared clock without bound",
    find: "Math.min(slowestMs, this.#maxLeadMs)",
    replace: "slowestMs",
    ...sharedClock,
  },
  {
    name: "another player's link makes a shared clock jump",
    find: "towards(this.#reachedMs, wantedMs, MAX_LEAD_STEP_MS)",
    replace: "wantedMs",
    ...sharedClock,
  },
  {
    name: "a shared clock forgets the link of a player who reconnects",
    find: "ABSENT_LINK_MS = 10_000",
    replace: "ABSENT_LINK_MS = 1",
    ...sharedClock,
  },
  {
    ...sharedClock,
    name: "a restart makes a shared delay jump",
    file: "src/client-sdk/connection/receiver.ts",
    find: "delayFrames: scheduler.delayFrames",
    replace: "delayFrames: 0",
  },
  {
    name: "a page may skip the shared delay",
    find: "(timeMs + this.#linkOf(peer).spareMs)",
    replace: "timeMs",
    ...sharedClock,
  },
  {
    name: "a shared delay falls before the lead has grown",
    find: "Math.min(0, this.#autoDelay?.trend ?? 0) * this.#frameMs",
    replace: "0",
    ...sharedClock,
  },
  {
    ...sharedClock,
    name: "with a shared clock, an input that is just in time waits for its frame",
    file: "src/modes/inputs/room.ts",
    find: " || isUrgent",
    replace: "",
  },
  {
    name: "a snapshot forgets who is hidden",
    file: "src/protocol/snapshot.ts",
    find: "presenceOf(player)",
    replace: "+player.connected",
    ...presence,
  },
  {
    name: "a page that is shown again does not wake its match",
    file: "src/room/seats/seats.ts",
    find: "return seat.flipsHidden(member);",
    replace: "return false;",
    ...presence,
  },
];

const ownership = { tests: ["cluster/ownership.virtual"] };
const cluster = [
  {
    name: "a process holds on past the end of its lease",
    file: "src/hosts/postgres/lease.ts",
    find: "this.#holder.leaseMs - this.#stepMs",
    replace: "this.#holder.leaseMs + this.#stepMs",
    ...ownership,
  },
  {
    name: "a change counts as stored when its commit is sent",
    file: "src/hosts/postgres/lease.ts",
    find: "    this.#sent = sent;",
    replace:
      "    this.#sent = sent;\n    for (const { resolve } of sent.pending.values()) resolve();",
    ...ownership,
  },
  {
    name: "a call that was cut off is repeated as a new one",
    file: "src/hosts/postgres/calls.ts",
    find: "attempt: { callId, isRetry }",
    replace: "attempt: { callId: crypto.randomUUID(), isRetry }",
    ...ownership,
  },
  {
    name: "a process keeps its rooms when its lease ends",
    file: "src/hosts/postgres/host.ts",
    find: "lost: () => this.#owned.stopAll()",
    replace: "lost() {}",
    ...ownership,
  },
  {
    name: "a queue that moves leaves its calls unanswered",
    file: "src/hosts/postgres/directories.ts",
    find: "this.#calls.set(reject, holding);",
    replace: "",
    tests: ["cluster/placement.virtual"],
  },
  {
    name: "a room that is handed over forgets which inputs it has applied",
    file: "src/room/match/loop.ts",
    find: "for (const it of handover.seats) seats.get(it.id)?.carryOn(it);",
    replace: "",
    tests: ["netcode/hand-over"],
  },
  {
    name: "a crash after a hand-over keeps the epoch",
    file: "src/room/match/loop.ts",
    find: "journal.update({ handover: null });",
    replace: "",
    tests: ["netcode/hand-over"],
  },
];

const wire = [
  {
    name: "a socket closes ahead of what the outbox holds for it",
    file: "src/server/runner/output-gate.ts",
    find: "outlet?.flush();",
    replace: "",
    tests: ["operating/outbox.virtual"],
  },
  {
    name: "a log that shrinks its buffer keeps the wrong frames",
    file: "src/stream/frame-log.ts",
    find: "buffer.subarray(dropped, length)",
    replace: "buffer.subarray(0, length - dropped)",
    tests: ["protocol/frame-log"],
  },
  {
    name: "a full writer hands out its own buffer",
    file: "src/base/bytes.ts",
    find: "return this.#bytes.slice(0, this.length);",
    replace:
      "return this.length === this.#bytes.length ? this.#bytes : this.#bytes.slice(0, this.length);",
    tests: ["netcode/long-commands"],
  },
  {
    name: "a varint of exactly 128 is written as one byte",
    file: "src/base/bytes.ts",
    find: "rest > 127;",
    replace: "rest > 128;",
    tests: ["protocol/codec"],
  },
  {
    name: "a patch loses the input fields past the 31st",
    file: "src/protocol/record-codec.ts",
    find: "mask = Math.floor(mask / 2)",
    replace: "mask >>>= 1",
    tests: ["protocol/codec"],
  },
  {
    name: "a packed chunk may claim any length",
    file: "src/protocol/packing.ts",
    find: "upTo(reader.uint(), CHUNK_BYTES)",
    replace: "reader.uint()",
    tests: ["fuzz/wire"],
    title: "packed chunk",
  },
  {
    name: "a state delta turns -0 into 0",
    file: "src/modes/state/wire/delta.ts",
    find: "Object.is(stepped(from, steps, scale), next)",
    replace: "stepped(from, steps, scale) === next",
    tests: ["state-mode/delta"],
  },
];

const storage = [
  {
    name: "a stored row is believed without its checksum",
    file: "src/storage/rows.ts",
    find: "digest(bytes.subarray(4, reader.at)) >>> 0 === checksum",
    replace: "checksum !== 0",
    tests: ["fuzz/storage"],
    title: "never taken for a sound one",
  },
  {
    name: "a stored frame loses the input fields past the 32nd",
    file: "src/storage/frames.ts",
    find: "fields = Math.floor(fields / 2)",
    replace: "fields >>>= 1",
    tests: ["kept/stored-bytes"],
  },
  {
    name: "an epoch is used twice after the newer copy of the meta is lost",
    file: "src/storage/stored-room.ts",
    find: "sound.has(name)) ? 0 : 1)",
    replace: "sound.has(name)) ? 0 : 0)",
    tests: ["netcode/storage.long"],
    title: "uses no epoch twice",
  },
  {
    name: "the first snapshot after a restore overwrites the only good one",
    file: "src/storage/journal.ts",
    find: "newest + ((newest - good) % 2)",
    replace: "newest",
    tests: ["netcode/storage.long"],
    title: "leaves the older one in place",
  },
  {
    name: "a stream of joins puts off the next snapshot",
    file: "src/storage/journal.ts",
    find: "if (!gated) this.#batchedAtMs",
    replace: "this.#batchedAtMs",
    tests: ["netcode/storage.long"],
    title: "a stream of events or joins",
  },
];

const seats = [
  {
    name: "a server's outage counts as its players' absence",
    file: "src/room/seats/seats.ts",
    find: "wentDown ? Math.min(downMs, RECONNECT_FOR_MS) : 0",
    replace: "0",
    tests: ["netcode/storage.long"],
    title: "an outage of the server",
  },
  {
    name: "a seat's new key is not stored before the welcome",
    file: "src/room/seats/seats.ts",
    find: "this.rekeyed ||= !sameKey || ",
    replace: "this.rekeyed ||= ",
    tests: ["netcode/seats"],
  },
  {
    name: "bans are forgotten in a restart",
    file: "src/room/seats/kicks.ts",
    find: "[...(stored?.bans ?? [])]",
    replace: "[]",
    tests: ["netcode/kicks"],
  },
  {
    name: "a seat's grace runs while the room is empty",
    file: "src/room/seats/grace.ts",
    find: "Math.max(awaySinceMs, this.#occupiedSinceMs)",
    replace: "(this.#occupiedSinceMs < Infinity ? awaySinceMs : Infinity)",
    tests: ["netcode/seats"],
  },
];

const requests = [
  {
    name: "a request resolves before its state is stored",
    file: "src/room/seats/receipts.ts",
    find: "if (!receipt.error && receipt.frame > finalFrame) break;",
    replace: "",
    tests: ["netcode/requests"],
  },
  {
    name: "a restored room forgets which requests it has applied",
    file: "src/room/seats/seat.ts",
    find: "new Receipts(this, stored.requests)",
    replace: "new Receipts(this, undefined)",
    tests: ["netcode/requests"],
  },
  {
    name: "a request's frame outlives a crash without its receipt",
    file: "src/room/match/durability.ts",
    find: "journal.bindFramesToMeta();",
    replace: "",
    tests: ["netcode/requests"],
    title: "unwritten frames",
  },
  {
    name: "a receipt outlives the frame that a deploy took back",
    file: "src/room/match/loop.ts",
    find: "seat.receipts.dropAfter(simulation.frame)",
    replace: "seat.receipts.dropAfter(Infinity)",
    tests: ["netcode/requests"],
  },
];

const rollback = [
  {
    name: "each of a crowd gets a snapshot of its own",
    file: "src/stream/shared-keyframes.ts",
    find: "this.#match.frame <= this.#sharedUntilFrame",
    replace: "this.#match.frame < 0",
    tests: ["netcode/crowd"],
  },
  {
    name: "a whole crowd is welcomed on one frame",
    file: "src/room/match/connections.ts",
    find: "if (bytesLeft <= 0) return;",
    replace: "",
    tests: ["netcode/crowd"],
  },
  {
    name: "news of the newest predicted frame causes no rollback",
    file: "src/sim/timeline.ts",
    find: "frame <= this.frame",
    replace: "frame < this.frame",
    tests: ["sim/timeline"],
  },
  {
    name: "a guess with the wrong commands passes for right",
    file: "src/sim/timeline.ts",
    find: "!same(guess, record)",
    replace: "!same(guess && { ...guess, commands: record.commands }, record)",
    tests: ["sim/timeline"],
  },
  {
    name: "late taps merge into one frame",
    file: "src/sim/input/queue.ts",
    find: "if (edge || entry.commands.length)",
    replace: "if ((edge && entry.frame === frame) || entry.commands.length)",
    tests: ["netcode/input"],
    title: "late taps",
  },
];

const hashes = [
  {
    name: "with hashEveryFrames, a frame that the backend hears of has no hash",
    file: "src/room/match/hash-cadence.ts",
    find: "if (isPromised) return true;",
    replace: "if (isPromised && !hashEveryFrames) return true;",
    tests: ["netcode/hash-cadence"],
  },
  {
    name: "a match falls asleep on a frame with no hash",
    file: "src/room/match/hash-cadence.ts",
    find: "if (asksToSleep(simulation)) return true;",
    replace: "",
    tests: ["netcode/hash-cadence"],
  },
  {
    name: "a room is restored to bad state that no hash had met",
    file: "src/storage/restore.ts",
    find: "!isSound(simulation)",
    replace: "false",
    tests: ["netcode/hash-cadence"],
  },
];

const states = [
  {
    name: "a copy shares the children of an object that ends in a primitive",
    file: "src/sim/state/plain/copy.ts",
    find: "else primitives++;",
    replace: "else hasChildren = !++primitives;",
    tests: ["state/shapes"],
  },
  {
    name: "a key's hash is that of another shape's",
    file: "src/sim/state/plain/hash.ts",
    find: "if (lastKeys[cached] !== key) {",
    replace: "if (!lastKeys[cached]) {",
    tests: ["state/shapes"],
  },
  {
    name: "a long object of primitives is not folded",
    file: "src/sim/state/plain/hash.ts",
    find: "at - start >= REMEMBER_LANES",
    replace: "at - start > REMEMBER_LANES",
    tests: ["state/shapes"],
  },
  {
    name: "the generator's checkpoint outlives a draw",
    file: "src/sim/math/random.ts",
    find: "this.#checkpoint = undefined;",
    replace: "",
    tests: ["sim/random"],
  },
  {
    name: "one function of Math stays the engine's",
    file: "src/sim/math/scope.ts",
    find: "to.log1p = from.log1p;",
    replace: "",
    tests: ["sim/math"],
  },
  {
    name: "a guess leaves out an input that is just due",
    file: "src/client-sdk/prediction.ts",
    find: "?? Infinity) <= frame",
    replace: "?? Infinity) < frame",
    tests: ["netcode/prediction"],
  },
];

const effects = [
  {
    name: "a keyed effect is cancelled before it has had time to move",
    file: "src/client-sdk/presentation/effects.ts",
    find: "effect.frame + effect.slackFrames <= frame",
    replace: "effect.frame <= frame",
    tests: ["netcode/effects"],
  },
  {
    name: "a confirmed-only effect that was overdue plays again and again",
    file: "src/client-sdk/presentation/effects.ts",
    find: "this.#overdue.clear();",
    replace: "",
    tests: ["netcode/effects"],
  },
  {
    name: "after a restart, new effects overwrite those that wait for the backend",
    file: "src/room/backend/effect-queue.ts",
    find: "stored.at(-1)?.order ?? 0",
    replace: "0",
    tests: ["netcode/backend-effects"],
  },
];

const sleep = [
  {
    name: "the sockets that a crash took count as play",
    file: "src/room/match/sleep.ts",
    find: " && connections.hadPeer",
    replace: "",
    tests: ["netcode/sleep"],
    title: "no later after a crash",
  },
  {
    name: "a new epoch renews the life of a sleeping room",
    file: "src/room/match/sleep.ts",
    find: "journal.unattended = this.isUsed;",
    replace: "",
    tests: ["netcode/sleep"],
    title: "no later after a crash",
  },
  {
    name: "loading an old sleeping room costs it its deadline",
    file: "src/room/match/sleep.ts",
    find: "!!stored?.followsEarlyWake",
    replace: "false",
    tests: ["netcode/sleep"],
    title: "one late deadline",
  },
  {
    name: "the time that a match sleeps counts as an absence",
    file: "src/room/seats/seats.ts",
    find: "Math.min(seat.awaySinceMs + ms, nowMs)",
    replace: "seat.awaySinceMs",
    tests: ["netcode/sleep"],
  },
  {
    name: "a stored frame leaves out the sleep before it",
    file: "src/storage/frames.ts",
    find: "record.sleptMs = reader.uint();",
    replace: "reader.uint();",
    tests: ["netcode/sleep"],
  },
  {
    name: "a socket that outlived its room counts its frames from zero",
    file: "src/stream/peer.ts",
    find: "this.#lastFrame = lastFrame;",
    replace: "",
    tests: ["netcode/sleep"],
  },
];

const matchmaking = [
  {
    name: "a match may span twice its rating window",
    file: "src/matchmaking/pairing.ts",
    find: "spread <= window && ",
    replace: "spread <= 2 * window && ",
    tests: ["lobby/rated"],
  },
  {
    name: "a party is counted as one seat while its room is asked",
    file: "src/matchmaking/room-table.ts",
    find: "entry.free - request.seats.length",
    replace: "entry.free - 1",
    tests: ["lobby/room-table"],
  },
  {
    name: "a queue keeps offering a room of a version that the server has dropped",
    file: "src/matchmaking/room-table.ts",
    find: "this.#games.has(version) ? occupancy : null",
    replace: "occupancy",
    tests: ["lobby/room-table"],
  },
];

const messages = [
  {
    name: "team chat goes to everyone",
    file: "src/room/match/chat.ts",
    find: "audience.has(id) && ",
    replace: "",
    tests: ["netcode/messages"],
  },
  {
    name: "a message that is sent again is passed on twice",
    file: "src/room/match/chat.ts",
    find: "seq <= page.lastSeq",
    replace: "seq < page.lastSeq",
    tests: ["netcode/messages"],
  },
  {
    name: "delayed spectators read chat at once",
    file: "src/stream/chat-log.ts",
    find: "playerId === null ? this.#delayMs : 0",
    replace: "0",
    tests: ["netcode/messages"],
  },
];

const interest = [
  {
    name: "a prediction that has culled is kept when its guess was right",
    file: "src/sim/timeline.ts",
    find: "this.#guesser.culling?.hasCulled || ",
    replace: "",
    tests: ["interest/culling"],
  },
  {
    name: "a player who leaps is shown what the prediction had left out",
    file: "src/sim/timeline.ts",
    find: "if (culling?.isOutrun()) {",
    replace: "if (false) {",
    tests: ["interest/culling"],
  },
  {
    name: "an effect with no key is played from a prediction that has culled",
    file: "src/sim/interest/culling.ts",
    find: "if (!this.hasCulled) return emitted;",
    replace: "if (emitted) return emitted;",
    tests: ["interest/culling"],
  },
  {
    name: "a confirmed frame is captured without the far entities that are drawn in the past",
    file: "src/sim/interest/viewpoint.ts",
    find: "const keepsAll = isDelayed && !this.#isPredicted;",
    replace: "const keepsAll = false;",
    tests: ["interest/view"],
  },
  {
    name: "an entity that blends leaves the view at the very edge",
    file: "src/sim/interest/viewpoint.ts",
    find: "wasShown ? outer : area",
    replace: "area",
    tests: ["interest/view"],
  },
  {
    name: "a rollback corrects players whose view it did not change",
    file: "src/modes/state/room/baselines.ts",
    find: "stands && isEqual(",
    replace: "!stands && isEqual(",
    tests: ["state-mode/interest"],
  },
  {
    name: "a far entity is sent because a near one points at it",
    file: "src/modes/state/interest/cut-state.ts",
    find: "mayBeEntity && this.#isFar(value)",
    replace: "mayBeEntity && !value",
    tests: ["state-mode/sharing"],
  },
  {
    name: "an entity that stands still stays in sight after the player has moved away",
    file: "src/modes/state/interest/selection.ts",
    find: "outerTo.radius - moved",
    replace: "outerFrom.radius",
    tests: ["state-mode/sharing"],
  },
];

export const BUGS = [
  ...admin,
  ...cluster,
  ...duels,
  ...heldPongs,
  ...wire,
  ...storage,
  ...seats,
  ...sleep,
  ...requests,
  ...rollback,
  ...hashes,
  ...states,
  ...effects,
  ...interest,
  ...matchmaking,
  ...messages,
];

export const testFilesOf = ({ tests }) => tests.map((name) => `test/${name}.test.ts`);

/** `source` with the bug in it, or undefined unless `find` occurs exactly once. */
export function planted({ find, replace }, source) {
  const parts = source.split(find);
  return parts.length === 2 ? parts.join(replace) : undefined;
}
