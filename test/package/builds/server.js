import { serve } from "rollroom/node";
import game from "./game.js";

const options = { port: 0, hostname: "127.0.0.1", dataDir: false, publicDir: process.env.PUBLIC };
console.log("listening", (await serve(game, { ...options, log() {} })).url);
