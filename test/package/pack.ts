// Packs once for all the tests here, in a folder outside the checkout that they share.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "./npm.ts";

export default async function pack({ provide }) {
  const root = mkdtempSync(join(tmpdir(), "rollroom-package-"));
  await run(".", "npm", "pack", "--pack-destination", root);
  provide("packed", { root, tarball: join(root, readdirSync(root)[0]) });
  return () => rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
