// Runs Miniflare in a process of its own, so that a test can kill workerd outright.
import { Miniflare } from "miniflare";

const miniflare = new Miniflare({
  ...JSON.parse(process.argv[2]),
  host: "127.0.0.1",
  cf: false,
  modules: true,
  modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
  compatibilityDate: "2026-04-26",
  durableObjects: { ROOMS: { className: "Room", useSQLite: true } },
});
console.log(`listening ${await miniflare.ready}`);
