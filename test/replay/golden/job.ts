// Runs on each engine.
import { verifyReplay } from "../../../src/testing/verify-replay.ts";

export default async function job(files, games) {
  const verify = (game, base64) =>
    verifyReplay(
      game,
      Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
    );
  const results = {};
  for (const name in files) results[name] = await verify(games[name], files[name]);
  // The same engine must also be able to say no.
  const step = (state, ctx) => {
    games.custom.step(state, ctx);
    if (ctx.frame === 123) state.wave ^= 1;
  };
  return { results, changed: await verify({ ...games.custom, step }, files.custom) };
}
