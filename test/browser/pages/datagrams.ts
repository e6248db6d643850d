import { joinRoom } from "../../../src/page/index.ts";
import { createOverlay } from "../../../src/page/overlay/index.ts";
import { webTransport } from "../../../src/page/webtransport.ts";
import { probeWith } from "../../support/games.ts";

/** Its command may be longer than a datagram. */
export const game = probeWith({ commands: { say: (said) => said } });

/** Joins and plays. Each of `say`'s commands is the next number, padded to a length. */
export async function play(options) {
  const overlay = createOverlay();
  const { WebSocket } = overlay;
  const room = await joinRoom(game, { ...options, WebSocket, transport: webTransport() });
  overlay.show(room);
  const troubles = [];
  for (const name of ["status", "desync", "dropped", "error"]) {
    room.on(name, (event) => troubles.push([name, `${event}`]));
  }
  for (const name of ["error", "unhandledrejection"]) {
    addEventListener(name, (event) => troubles.push([name, `${event.message ?? event.reason}`]));
  }
  room.on("confirmed", ({ frame }) => frame % 6 || room.setInput({ aim: frame % 7 }));
  let count = 0;
  return {
    overlay,
    say(lengths) {
      for (const length of lengths) room.send("say", `${++count}`.padEnd(length));
    },
    record: () => ({
      ...room.stats,
      said: room.confirmed.state.players.get(room.playerId).said.map(Number),
      shown: document.querySelector(".rollroom-overlay").textContent,
      troubles,
    }),
  };
}
