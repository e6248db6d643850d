import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export interface Manifest {
  readonly version: string;
  readonly dependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

/** The folder of this copy of Rollroom. */
export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const ownManifest = (): Manifest =>
  JSON.parse(readFileSync(`${PACKAGE_ROOT}package.json`, "utf8"));
