export type { Conditions } from "./conditions.ts";
export { createOverlay, type Overlay, type OverlayOptions } from "./overlay.ts";
