import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lends `use` an empty folder. */
export async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "rollroom-"));
  try {
    return await use(folder);
  } finally {
    // A browser that was just stopped may still be writing to its profile.
    await rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  }
}
