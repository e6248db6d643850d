// Tries saved code apart from the running game, in a Vite environment of its own.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { EnvironmentModuleNode, RunnableDevEnvironment } from "vite";
import { fail } from "../base/error.ts";
import { isUsers } from "./fault.ts";

export const CHECK_ENVIRONMENT = "rollroom_check";
const SOURCE = /\.([cm]?[jt]sx?|json)$/;

export interface Entries {
  readonly game: string;
  readonly server: string;
}

export class SaveCheck {
  /** The text of each of the server's files that the last check reached, by its id in Vite. */
  sources = new Map<string, string>();

  /** For Vite's `load` hook. */
  async load(id: string): Promise<string | undefined> {
    if (!SOURCE.test(id) || !isUsers(id)) return undefined;
    const text = await readFile(id, "utf8");
    this.sources.set(id, text);
    return text;
  }

  /**
   * Compiles all that the server imports, and runs the game's module. The server's own is not run,
   * since it needs its own runtime.
   *
   * @throws what the compiler or the game threw.
   */
  async run(environment: RunnableDevEnvironment, entries: Entries): Promise<void> {
    const { moduleGraph, runner, config } = environment;
    this.sources = new Map();
    moduleGraph.invalidateAll();
    runner.clearCache();
    const modules = new Set<EnvironmentModuleNode>();
    for (const [option, path] of Object.entries(entries)) {
      const file = resolve(config.root, path);
      if (!existsSync(file)) {
        fail("bad_option", `There is no ${file}. Set "${option}" in rollroom() of Vite's config.`);
      }
      modules.add(await moduleGraph.ensureEntryFromUrl(file));
    }
    for (const { url, file, id } of modules) {
      if (!file || !isUsers(file)) continue;
      await environment.transformRequest(url);
      for (const next of moduleGraph.getModuleById(id ?? "")?.importedModules ?? []) {
        modules.add(next);
      }
    }
    await runner.import(resolve(config.root, entries.game));
  }
}
