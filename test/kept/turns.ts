// Frozen: a game of users, requests and sleep, with the server that stores it. Its state depends on
// the time slept and on who is hidden, and is too large to be hashed on every frame.
import { defineGame, effect } from "rollroom";
import { OPTIONS } from "./story.ts";

const DEADLINE_MS = 300 * 24 * 3_600_000;

export const turns = defineGame({
  name: "kept-turns",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: {},
  commands: { say: String },
  effects: { said: effect() },
  setup: () => ({ words: [], timeMs: 0, hiddenIds: [], ballast: new Float64Array(2000).fill(0.1) }),
  onCommand(state, { id }, { data: word }, ctx) {
    if (!word) return ctx.refuse("Say something.");
    state.words.push([id, word]);
    ctx.emit("said", word);
    if (word === "end") ctx.end({ words: state.words.length });
  },
  step(state, ctx) {
    state.timeMs = ctx.timeMs;
    for (const { id, hidden } of ctx.players) {
      if (hidden && !state.hiddenIds.includes(id)) state.hiddenIds.push(id);
    }
    ctx.sleep({ untilMs: ctx.timeMs + DEADLINE_MS });
  },
});

/** The rooms: one that sleeps, and one that has ended. */
export const [ASLEEP, ENDED] = ["asleep", "ended"];

/** A token is a user's id. While the backend is down, what it is owed stays in storage. */
export function turnsOptions(isBackendDown) {
  const hear = (...what) => {
    if (isBackendDown) throw new Error("The backend is down.");
    console.log(`heard ${JSON.stringify(what)}`);
  };
  return {
    ...OPTIONS,
    authorize: ({ token }) => (token ? { userId: token } : true),
    onEffect: { said: ({ roomId, data }) => hear(roomId, data) },
    onEnd: ({ roomId, result, players }) =>
      hear(roomId, result, players.map(({ userId }) => userId).sort()),
  };
}
