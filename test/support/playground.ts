import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { until } from "./processes.ts";

/** Presses "Save replay" in a playground whose downloads go to `folder`, and takes the file out. */
export async function savedReplay(page, folder) {
  await page.locator("button::-p-text(Save replay)").click();
  const name = await until(() => readdirSync(folder).find((it) => it.endsWith(".replay")));
  const bytes = readFileSync(join(folder, name));
  rmSync(join(folder, name));
  return bytes;
}
