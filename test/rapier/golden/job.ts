// Runs on each engine. Both builds load at once, as they would for two rooms in one Worker.
import { verifyReplay } from "../../../src/testing/verify-replay.ts";

export default (files, games) =>
  Promise.all(
    Object.keys(games).map((name) => verifyReplay(games[name], Uint8Array.from(files[name]))),
  );
