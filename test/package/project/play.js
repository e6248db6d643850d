// Two players press once each, on the server that the argument names or on one in this process.
import { joinRoom } from "rollroom/client";
import { serve } from "rollroom/node";
import WebSocket from "ws";
import game from "./game.js";

const server = process.argv[2]
  ? undefined
  : await serve(game, { dataDir: false, port: 0, log() {} });
const place = { url: server?.url ?? process.argv[2], roomId: "friday", WebSocket };
const rooms = [await joinRoom(game, place), await joinRoom(game, place)];
for (const room of rooms) room.setInput({ add: true });
while (rooms.some((room) => room.confirmed.state.count < 2)) {
  await new Promise((wake) => setTimeout(wake, 20));
}
const outcomes = rooms.map((room) => [
  room.playerId,
  room.confirmed.state.count,
  room.stats.desyncs,
]);
console.log(JSON.stringify(outcomes));
for (const room of rooms) room.leave();
await server?.close();
