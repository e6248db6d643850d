// Runs first in each page under Vite's dev server. No build has it.
import type { ViteHotContext } from "vite/types/hot.js";
import { watchForNaN } from "./nan-notice.ts";
import { reportErrors } from "./report-errors.ts";

reportErrors((import.meta as unknown as { hot: ViteHotContext }).hot);
watchForNaN();
