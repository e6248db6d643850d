// The packages load before Rollroom here, as they may in any page.
import game from "./game.js";
import { playWith } from "./verdict.js";

export const play = () => playWith(game);
