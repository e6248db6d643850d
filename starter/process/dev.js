// Builds the page and starts the server that the arguments name, and does both again on each save.
import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { context } from "esbuild";

const [command, ...args] = process.argv.slice(2);
let server;
let stopped;

function stop() {
  // On SIGTERM the server stores its rooms, and the next one goes on with them.
  server?.kill();
  return stopped;
}

async function restart({ errors, outputFiles }) {
  if (errors.length) return;
  await stop();
  await writeFile("public/page.js", outputFiles.find(({ path }) => path.endsWith("page.js")).text);
  server = spawn(command, args, { stdio: "inherit" });
  stopped = new Promise((done) => server.on("close", done));
  server.on("error", (error) => {
    console.error(`${command} did not start. Is it installed? (${error.message})`);
    process.exit(1);
  });
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, async () => {
    await stop();
    process.exit();
  });
}

const builder = await context({
  // The server is built only so that its files are watched too.
  entryPoints: ["src/page.ts", "src/server.ts"],
  external: ["node:*", "rollroom/bun"],
  outdir: "public",
  write: false,
  bundle: true,
  format: "esm",
  sourcemap: "inline",
  plugins: [{ name: "restart", setup: ({ onEnd }) => onEnd(restart) }],
});
await builder.watch();
