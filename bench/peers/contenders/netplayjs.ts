// The package's entry needs a browser, so this bundles its rollback engine from its source.
import { RollbackNetcode } from "netplayjs/src/netcode/rollback";
import { NetplayInput, NetplayPlayer, NetplayState } from "netplayjs/src/types";
import { microsecondsOf, type Trial } from "../contender.ts";
import {
  type Entity,
  FRAME_MS,
  makeEntities,
  makePlayers,
  moveObject,
  PLAYERS,
  type Point,
  ROLLBACK_FRAMES,
  steerer,
  stepObjects,
} from "../workload.ts";

class Input extends NetplayInput<Input> {
  direction: number;

  constructor(direction: number) {
    super();
    this.direction = direction;
  }
}

/** Saved by the automatic serializer: like Rollroom's plain state, it needs no schema. */
class World extends NetplayState<Input> {
  players = makePlayers();
  entities: Entity[];

  constructor(entities: number) {
    super();
    this.entities = makeEntities(entities);
  }

  tick(inputs: Map<NetplayPlayer, Input>): void {
    for (const [{ id }, { direction }] of inputs) moveObject(this.players[id] as Point, direction);
    stepObjects(this.entities, this.players);
  }
}

/** It rolls back for every late input, changed or not, so only one player's are late. */
export const rollback: Trial = async (entities) => {
  const players = Array.from({ length: PLAYERS }, (_, id) => new NetplayPlayer(id, !id, !id));
  const steerers = players.map(({ id }) => steerer(id));
  const inputOf = ({ id }: NetplayPlayer): Input => new Input(steerers[id]?.() as number);
  const [local, late, ...punctual] = players as [NetplayPlayer, NetplayPlayer, ...NetplayPlayer[]];
  const ignore = (): void => {};
  const netcode = new RollbackNetcode(
    true,
    new World(entities),
    players,
    new Map(players.map((player) => [player, new Input(0)])),
    ROLLBACK_FRAMES,
    null,
    FRAME_MS,
    () => inputOf(local),
    ignore,
    ignore,
  );
  return () => {
    while (netcode.predictedFrames() < ROLLBACK_FRAMES) {
      const frame = netcode.currentFrame() + 1;
      for (const player of punctual) netcode.onRemoteInput(frame, player, inputOf(player));
      netcode.tick();
    }
    const frame = netcode.currentFrame() - ROLLBACK_FRAMES + 1;
    return microsecondsOf(() => netcode.onRemoteInput(frame, late, inputOf(late)));
  };
};
