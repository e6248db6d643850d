// Rapier's package has this file but does not export it. Wrangler finds it all the same.
export { default as wasm } from "@dimforge/rapier3d-deterministic-compat/dist/rapier_wasm3d_bg.wasm";
