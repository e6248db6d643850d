import { createLocalTransportGroup, createSession, type Game } from "rollback-netcode";
import { digest, loadDigest } from "../../../src/base/digest.ts";
import { microsecondsOf, type Trial } from "../contender.ts";
import { FlatWorld } from "../flat-world.ts";
import { PLAYERS, ROLLBACK_FRAMES, steerer } from "../workload.ts";

await loadDigest();

const PATIENCE_TICKS = 600;

/**
 * Its best case: saving costs the game nothing, since the session copies the bytes itself. It
 * cannot send a state of over 1 MB, so no bytes stand for the first one, which every player builds.
 */
function flatGame(entities: number): Game {
  const world = new FlatWorld(entities);
  const first = world.bytes.slice();
  const directions = new Uint8Array(PLAYERS);
  let started = false;
  return {
    serialize: () => (started ? world.bytes : new Uint8Array()),
    deserialize: (bytes) => world.bytes.set(bytes.length ? bytes : first),
    hash: () => digest(world.bytes) >>> 0,
    step(inputs) {
      started = true;
      for (const [id, input] of inputs) directions[Number(id)] = input[0] ?? 0;
      world.step(directions);
    },
  };
}

/** A tick that runs seven frames again and one that is new. Decoding is not counted. */
export const rollback: Trial = async (entities) => {
  const ids = Array.from({ length: PLAYERS }, (_, id) => `${id}`);
  const transports = [...createLocalTransportGroup(ids).values()];
  const sessions = transports.map((transport) =>
    createSession({ game: flatGame(entities), transport, config: { maxPlayers: PLAYERS } }),
  );
  // Twice, since the host passes messages on.
  const deliver = (): void => {
    for (const transport of [...transports, ...transports]) transport.flush();
  };
  const [host, ...guests] = sessions;
  const roomId = (await host?.createRoom()) as string;
  for (const guest of guests) {
    await guest.joinRoom(roomId, "0");
    deliver();
  }
  host?.start();
  deliver();

  const ticks = sessions.map((session, player) => {
    const steer = steerer(player);
    return () => session.tick(Uint8Array.of(steer()));
  });
  const tickAhead = ticks.pop() as (typeof ticks)[number];
  for (let i = 1; i < ROLLBACK_FRAMES; i++) tickAhead();
  return () => {
    for (let tries = 0; tries < PATIENCE_TICKS; tries++) {
      for (const tick of ticks) tick();
      deliver();
      let frames = 1;
      const cost = microsecondsOf(() => {
        frames += tickAhead().rollbackTicks ?? 0;
      });
      if (frames === ROLLBACK_FRAMES) return cost;
    }
    throw new Error("The session makes no 8-frame rollbacks.");
  };
};
