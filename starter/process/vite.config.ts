import { rollroom } from "rollroom/vite";
import { defineConfig } from "vite";

const run = ["bun"];

export default defineConfig({
  plugins: [rollroom({ server: "src/server.ts", run })],
  server: { host: "127.0.0.1", port: 8787 },
});
