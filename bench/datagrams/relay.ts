import { env } from "node:process";
import { serveRelay } from "rollroom/deno";

const options = { upstream: env.UPSTREAM as string, hostname: "0.0.0.0", port: 0 };
console.log(`listening ${(await serveRelay({ ...options, webTransport: {} })).url}`);
