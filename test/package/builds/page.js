import { play } from "./play.js";

globalThis.verdict = play();
