// biome-ignore-all assist/source/organizeImports: Rollroom is to load before the game's packages.
import { playWith } from "./verdict.js";
import game from "./game.js";

globalThis.verdict = playWith(game);
