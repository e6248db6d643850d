import { execFile } from "node:child_process";
import { promisify } from "node:util";

export async function run(cwd, command, ...args) {
  // Vitest's value would make Vite's builds into development ones.
  const { NODE_ENV, ...env } = process.env;
  const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

export const install = (cwd, ...what) =>
  run(cwd, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...what);
