import { cloudflare } from "@cloudflare/vite-plugin";
import { rollroom } from "rollroom/vite";
import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  // Tests run on Node, and not in a worker.
  plugins: [mode !== "test" && cloudflare(), rollroom({ server: "src/worker.ts" })],
  server: { host: "127.0.0.1", port: 8787 },
}));
