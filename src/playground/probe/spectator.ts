import { loadDigest } from "../../base/digest.ts";
import type { Client } from "../../client-sdk/client.ts";
import { startClient } from "../../client-sdk/driver.ts";
import { createClientMode } from "../../modes/client.ts";
import { realPlatform } from "../../page/platform.ts";
import { openSocket } from "../../page/web-socket.ts";
import type { PaneSocket } from "./pane-socket.ts";

/**
 * A spectator of the room that the page's own client has just got into, for the page to draw in that
 * client's place. The page still takes itself for a player, so its input is ignored and not refused.
 */
export async function spectatorFor(joined: Client, { url, hello }: PaneSocket): Promise<Client> {
  if (hello?.role === "spectator") return joined;
  const { game } = joined.mode.simulation;
  joined.leave();
  await loadDigest();
  const options = { spectate: true, roomId: joined.id };
  const platform = realPlatform((events) => openSocket(WebSocket, url, hello?.token, events));
  const client = startClient(game, createClientMode, options, crypto.randomUUID(), platform);
  await new Promise<void>((resolve, reject) => {
    client.on("status", (status) => (status === "closed" ? reject(client.error) : resolve()));
  });
  // No player has the id 0. With null, `bindControls` would refuse the room.
  Object.defineProperty(client, "playerId", { value: 0 });
  return Object.assign(client, { setInput() {}, send() {} });
}
