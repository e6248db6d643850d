import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { fail } from "../../base/error.ts";

export const ENGINE_NAMES = ["node", "bun", "deno", "workerd", "chromium", "firefox"] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

export interface Engine {
  readonly name: EngineName;
  /** Its executable. */
  readonly path: string;
}

const BROWSERS: Partial<Record<EngineName, { commands: string[]; installs: string[] }>> = {
  chromium: {
    commands: ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
    installs: [
      "/Applications/Chromium.app/Contents/MacOS/Chromium",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
    ],
  },
  firefox: {
    commands: ["firefox", "firefox-esr"],
    installs: [
      "/Applications/Firefox.app/Contents/MacOS/firefox",
      "C:\\Program Files\\Mozilla Firefox\\firefox.exe",
    ],
  },
};

const EXTENSION = process.platform === "win32" ? ".exe" : "";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const onPath = (command: string): string[] =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, command + EXTENSION));

function inProject(folder: string, name: string): string[] {
  const modules = join(folder, "node_modules");
  const here = [
    join(modules, ".bin", name + EXTENSION),
    // On Windows, .bin holds only scripts.
    join(modules, name, "bin", `${name}.exe`),
    join(modules, name, `${name}.exe`),
  ];
  return dirname(folder) === folder ? here : [...here, ...inProject(dirname(folder), name)];
}

/** A project seldom names workerd itself, and not every package manager hoists it. */
function workerdOf(folder: string): string[] {
  return [[], ["wrangler"], ["miniflare"]].flatMap((through) => {
    try {
      const from = through.reduce(
        (file, name) => createRequire(file).resolve(`${name}/package.json`),
        join(folder, "package.json"),
      );
      return [createRequire(from)("workerd").default as string];
    } catch {
      return [];
    }
  });
}

function candidates(name: EngineName, folder: string): string[] {
  const browser = BROWSERS[name];
  if (browser) return [...browser.commands.flatMap(onPath), ...browser.installs];
  if (name === "node")
    return [process.versions.bun || process.versions.deno ? "" : process.execPath, ...onPath(name)];
  return [...(name === "workerd" ? workerdOf(folder) : inProject(folder, name)), ...onPath(name)];
}

/**
 * Looks in the project that `folder` belongs to, then on PATH. CHROMIUM_PATH and FIREFOX_PATH win.
 *
 * @throws `bad_option` if one of those two is not a program.
 */
export function findEngine(name: EngineName, folder = "."): Engine | undefined {
  const setting = `${name.toUpperCase()}_PATH`;
  const chosen = BROWSERS[name] && process.env[setting]?.trim();
  if (chosen && !isProgram(chosen)) {
    fail("bad_option", `${setting} is "${chosen}", which is not a program.`);
  }
  const path = chosen || candidates(name, resolve(folder)).find(isProgram);
  return path ? { name, path: resolve(path) } : undefined;
}
