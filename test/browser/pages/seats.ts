import { joinRoom } from "../../../src/page/index.ts";
import { probeWith } from "../../support/games.ts";

export const duel = probeWith({ tickRate: 20, maxPlayers: 2 });

export const join = (options) => joinRoom(duel, { url: location.origin, ...options });
