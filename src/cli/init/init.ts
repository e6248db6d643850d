import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fail, messageOf } from "../../base/error.ts";
import { type Command, EXIT } from "../command.ts";
import { ownManifest, PACKAGE_ROOT } from "../manifest.ts";
import { installSpecOf } from "./install-spec.ts";
import { HOSTS, type Host, starterFiles } from "./starter.ts";

/** Cloudflare's limit for a Worker that has preview addresses. */
const MAX_NAME_LENGTH = 54;

/** A name that both npm and wrangler take. */
function nameFor(folder: string): string {
  const letters = basename(resolve(folder)).normalize("NFKD").replace(/\p{M}/gu, "");
  const words = letters.toLowerCase().match(/[a-z\d]+/g) ?? ["game"];
  return words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

function forShell(path: string): string {
  const safe = path.startsWith("-") ? `./${path}` : path;
  if (/^[\w./:-]+$/.test(safe)) return safe;
  return process.platform === "win32" ? `"${safe}"` : `'${safe.replaceAll("'", "'\\''")}'`;
}

function hostOf(typed = "cloudflare"): Host {
  const host = typed.trim().toLowerCase();
  if (Object.hasOwn(HOSTS, host)) return host as Host;
  return fail("bad_option", `There is no host "${typed}". Use ${Object.keys(HOSTS).join(", ")}.`);
}

function writeNew(folder: string, files: Map<string, string>): void {
  let taken: string[];
  try {
    taken = [...files.keys()].filter((it) =>
      lstatSync(join(folder, it), { throwIfNoEntry: false }),
    );
    if (!taken.length) {
      // Folders first, so that a file in the way of one stops this before anything is written.
      for (const path of files.keys()) mkdirSync(dirname(join(folder, path)), { recursive: true });
      for (const [path, text] of files) writeFileSync(join(folder, path), text, { flag: "wx" });
      return;
    }
  } catch (thrown) {
    fail("bad_option", `The project cannot be written to ${folder}: ${messageOf(thrown)}`);
  }
  fail(
    "bad_option",
    `${folder} already has ${taken.join(", ")}, so nothing was written. Name a new folder.`,
  );
}

export const init: Command = {
  usage: "DIR",
  summary: "Write a small game, with its page, server and tests, to start from.",
  options: {
    host: { value: "NAME", help: "cloudflare, bun or deno. Default: cloudflare." },
    rollroom: {
      value: "SPEC",
      help: "What to install Rollroom from. Default: where this came from.",
    },
  },
  async run({ positionals, options }) {
    const [folder] = positionals;
    if (!folder?.trim() || positionals.length > 1) {
      return fail(
        "bad_option",
        'Name one folder, in quotes if it has spaces: rollroom init "my game"',
      );
    }
    const host = hostOf(options.host?.at(-1));
    const rollroom =
      options.rollroom?.at(-1)?.trim() || installSpecOf(PACKAGE_ROOT, ownManifest().version);
    writeNew(folder, starterFiles(nameFor(folder), host, rollroom));
    const enter = resolve(folder) === resolve() ? [] : [`cd ${forShell(folder)}`];
    const steps = [...enter, "npm install", "npm run dev"].map((step) => `  ${step}`);
    console.log(`Wrote a game for ${host} to ${folder}. Next:\n\n${steps.join("\n")}\n`);
    console.log("Then open http://localhost:8787 in two tabs, and edit src/game.ts.");
    return EXIT.ok;
  },
};
