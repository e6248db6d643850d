import { serve } from "rollroom/bun";
import game from "./game.ts";
import { options } from "./options.ts";

const server = await serve(game, options);
console.log(`The arena is at ${server.url}`);
