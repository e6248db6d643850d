// What must hold of a room's storage once its match has been played.
import { fromJson } from "../../src/base/json.ts";
import { verifyReplay } from "../../src/testing/index.ts";

/** No fault of the soak damages storage or changes the rules, so none of these is ever true. */
const FALSE_ALARMS = ["rules_changed", "storage_gap", "storage_damaged", "room_corrupt"];

/** Follows the room's state. The function that it returns restarts the server, and compares. */
export function watchReopening(world, { same, report, saidGoodbye }, latestState) {
  let live;
  world.checkers.push({
    committed({ frame, simulation }) {
      const { state, result, listing } = simulation;
      live = { frame, state, result: fromJson(result ?? ""), listing: fromJson(listing ?? "") };
    },
  });
  return () => {
    const before = world.status();
    const beforeStop = live;
    // The stop's frames change that state in place.
    const inGame = new Set(live?.state.players.keys());
    world.restart();
    // An orderly stop commits the frames that were open.
    const stopped = live === beforeStop ? before : live;
    const after = world.status();
    for (const field of ["frame", "result", "listing"]) {
      same(`The reopened room's ${field}`, after[field], stopped[field]);
    }
    if (before.status === "running" && after.status !== "ended" && after.frame < before.head) {
      report(`The reopened room is at frame ${after.frame}, and had reached ${before.head}.`);
    }
    // Such a seat goes in the restart if its goodbye had arrived, and otherwise stays.
    const leavers = world.players.filter(
      ({ client }) => client?.status === "closed" && !client.error,
    );
    const isLeaving = ({ id }) =>
      inGame.has(id) &&
      (saidGoodbye.has(id) || leavers.some(({ client }) => client.playerId === id));
    const seats = ({ players }) =>
      players.filter((it) => !isLeaving(it)).map(({ id, slot, data }) => ({ id, slot, data }));
    same("The reopened room's seats", seats(after), seats(before));
    // They differ if a crash took frames back, and no one has played since.
    if (live?.frame === stopped.frame) same("The reopened state", latestState(), live.state);
    for (const entry of world.logs.filter(({ event }) => FALSE_ALARMS.includes(event))) {
      report(`The room logged ${JSON.stringify(entry)}`);
    }
    return after;
  };
}

/** The replay plays from frame 0 to `frame`, less what spectators may not see yet. */
export async function checkReplay(game, result, frame, delayMs, report) {
  const dueFrame = frame - Math.ceil((delayMs * game.tickRate) / 1000);
  if (dueFrame < 0) return;
  const verdict = await verifyReplay(game, await result.replay());
  const { ok, truncated, skippedFrames, firstFrame, lastFrame } = verdict;
  if (!ok || truncated || skippedFrames || firstFrame || lastFrame < dueFrame) {
    report(`The replay of ${frame} frames is not whole: ${JSON.stringify(verdict).slice(0, 400)}`);
  }
}
