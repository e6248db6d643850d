import { blend, defineGame, effect, input, throttle } from "rollroom";
import { castBots, driveBots } from "./rules/bots.ts";
import { expectAgain, noteArrival } from "./rules/gathering.ts";
import { advertise, startMatch } from "./rules/match.ts";
import {
  MAX_PLAYERS,
  type Match,
  parseChat,
  parseMatch,
  parseName,
  parsePilot,
  parseSwitch,
} from "./rules/parsers.ts";
import { setPause } from "./rules/pause.ts";
import { stepPickups } from "./rules/pickups.ts";
import { round, startNow, stepRound } from "./rules/round.ts";
import { addShip, driveShip, stance } from "./rules/ships.ts";
import { stepShots } from "./rules/shots.ts";
import type { Effects, State } from "./rules/types.ts";

/** An aim that reaches the room this late is still in time for its shot. */
const NOTICE_FRAMES = 1;

/** Bots have negative ids, and belong to no player. */
const playerOf = (shipId: number): number | null => (shipId < 0 ? null : shipId);

export default defineGame({
  name: "arena",
  version: 2,
  tickRate: 60,
  maxPlayers: MAX_PLAYERS,
  input: {
    x: throttle(input.axis(), { sendHz: 2, roundTo: 1 / 4 }),
    y: throttle(input.axis(), { sendHz: 2, roundTo: 1 / 4 }),
    aim: throttle(input.angle(), { sendHz: 2, roundTo: Math.PI / 64 }),
    fire: input.button(),
    dash: input.press(),
  },
  // A held trigger presses nothing when its next shot leaves, so the aim is asked for by frame.
  exactInputFrame(state, { id, input }) {
    const ship = state.ships.get(id);
    return ship && input.fire ? ship.reloadedAt - NOTICE_FRAMES : undefined;
  },
  payload: parseMatch,
  playerData: parsePilot,
  commands: { rename: parseName, ready: parseSwitch, pause: parseSwitch, start: () => null },
  messages: { chat: parseChat },
  // With a key, a hit that a rollback moves by a few frames is still one bang.
  effects: {
    fired: effect<Effects["fired"]>({ key: ({ shot }) => shot }),
    struck: effect<Effects["struck"]>({ key: ({ shot, what, ship }) => [shot, what, ship] }),
    wrecked: effect<Effects["wrecked"]>({ key: ({ ship }) => ship }),
    collected: effect<Effects["collected"]>({ key: ({ pickup, ship }) => [pickup, ship] }),
    stance: stance.effect,
    victory: effect<Effects["victory"]>({ confirmedOnly: true }),
  },
  view: blend<State>(
    {
      ships: {
        each: { x: "linear", y: "linear", aim: "angle" },
        owner: ({ id }) => playerOf(id),
        inputs: { aim: "aim" },
      },
      shots: {
        each: { x: "linear", y: "linear" },
        id: ({ id }) => id,
        owner: ({ owner }) => playerOf(owner),
      },
    },
    { teleport: 160 },
  ),

  setup: ({ payload }: { payload: Match }): State => ({
    frame: 0,
    round: round.create("round"),
    ships: new Map(),
    shots: [],
    pickups: [],
    ...startMatch(payload),
    ...(payload.readyUp && { amongFriends: true }),
    ...(payload.expected && { expected: [...payload.expected] }),
  }),
  // Version 1 had other rules, and the same state.
  migrate: (state) => state as State,
  rematchPayload: (state, { payload }) => expectAgain(state, payload),

  onJoin(state, { id, data }, ctx) {
    // First, so that a bot who gives way frees its colour.
    castBots(state, ctx);
    addShip(state, id, data.name || `Pilot ${id}`, ctx);
    noteArrival(state, data.name);
  },

  onLeave(state, { id }, ctx) {
    state.ships.delete(id);
    castBots(state, ctx);
  },

  onCommand(state, { id }, command, ctx) {
    const ship = state.ships.get(id);
    if (!ship) return;
    if (command.name === "rename") ship.name = command.data;
    else if (command.name === "pause") setPause(state, ship, command.data, ctx);
    else if (state.round.state !== "gathering") ctx.refuse("The match has started.");
    else if (command.name === "ready") ship.ready = command.data;
    else startNow(state, ctx);
  },

  step(state, ctx) {
    if (state.pausedBy !== undefined) {
      // A frame still comes when someone joins, leaves or drops out.
      for (const { id, connected } of ctx.players) {
        const ship = state.ships.get(id);
        if (ship) ship.away = !connected;
      }
      return ctx.sleep();
    }
    state.frame = ctx.frame;
    for (const { id, input, connected } of ctx.players) {
      const ship = state.ships.get(id);
      if (!ship) continue;
      ship.away = !connected;
      driveShip(state, ship, input, ctx);
    }
    driveBots(state, ctx);
    stepShots(state, ctx);
    stepPickups(state, ctx);
    stepRound(state, ctx);
    advertise(state, ctx);
  },
});
