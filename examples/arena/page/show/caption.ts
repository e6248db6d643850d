import { byId, flasher } from "./dom.ts";

/** Shows a line of text under the field for a few seconds. */
export const showCaption = flasher(byId("caption"), 5000);
