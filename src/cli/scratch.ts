import { rmSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lends `use` an empty folder. */
export async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "rollroom-"));
  const options = { recursive: true, force: true, maxRetries: 5 };
  const onExit = (): void => rmSync(folder, options);
  process.on("exit", onExit);
  try {
    return await use(folder);
  } finally {
    // A browser that was just stopped may still be writing to its profile.
    await rm(folder, options).catch(() => {});
    process.off("exit", onExit);
  }
}
