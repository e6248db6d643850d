import { play } from "./play.js";

play().then((verdict) => postMessage(verdict));
