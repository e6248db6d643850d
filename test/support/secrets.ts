import { stateMode } from "../../src/modes/state/index.ts";
import { decodeDownstream } from "../../src/protocol/downstream.ts";
import { unpack } from "../../src/protocol/packing.ts";
import { defineGame, effect, input } from "../../src/sim/index.ts";

/** A game with a secret in every place that could hold one. `open` filters nothing. */
export const secretsGame = (open = false) =>
  stateMode(
    defineGame({
      name: "secrets",
      version: 1,
      tickRate: 30,
      maxPlayers: 4,
      input: { code: input.int(0, 1e9, 0) },
      commands: { note: String },
      events: { deal: String },
      effects: { whisper: effect() },
      setup: (ctx) => ({ vault: [ctx.payload?.vault], hands: new Map(), frame: 0 }),
      onJoin: (state, { id, data }) => state.hands.set(id, { deck: data.deck, code: 0, notes: [] }),
      onLeave: (state, { id }) => state.hands.delete(id),
      onEvent: (state, { data }) => state.vault.push(data),
      onCommand(state, { id }, { data }, ctx) {
        if (data.startsWith("throw")) state.vault.push(data);
        state.hands.get(id).notes.push(data);
        ctx.emit("whisper", { id, text: `whispered ${data}` });
      },
      step(state, ctx) {
        const doom = state.vault.find((it) => `${it}`.startsWith("throw"));
        if (doom) throw new Error(doom);
        state.frame = ctx.frame;
        for (const { id, input } of ctx.players) state.hands.get(id).code = input.code;
      },
    }),
    {
      visibleTo: (state, player) =>
        open
          ? state
          : {
              ...state,
              vault: [],
              hands: new Map([...state.hands].filter(([id]) => id === player?.id)),
            },
      effectVisibleTo: (_, player, { data }) => open || data.id === player?.id,
      payloadVisibleTo: (payload) => (open ? payload : { map: payload?.map }),
    },
  );

/** All that a client was sent, and its snapshots without their compression. */
export function readable(messages) {
  const chunks = messages
    .map(decodeDownstream)
    .flatMap(({ chunk }) => (chunk ? [unpack(chunk)] : []));
  return Buffer.concat([...messages, ...chunks]);
}
