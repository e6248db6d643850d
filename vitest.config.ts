import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import manifest from "./package.json" with { type: "json" };

/** A test file is in its folder's group, or in the one that it names, as `hosts.long.test.ts` does. */
const FOLDERS = {
  virtual: [
    "fuzz",
    "interest",
    "lobby",
    "netcode",
    "rapier",
    "replay",
    "sim",
    "state",
    "state-mode",
  ],
  long: ["check", "cli", "examples", "hosts", "operating"],
};
const inFolders = (folders: string[]) => `test/{${folders}}/**/!(*.virtual|*.real|*.long).test.ts`;
const filesOf = (group: keyof typeof FOLDERS) => [
  inFolders(FOLDERS[group]),
  `test/**/*.${group}.test.ts`,
];

/** The package's name leads to its source, so that a process loads and warms up one copy of it. */
const sourceAliases = Object.entries(manifest.exports).map(([entry, target]) => {
  const built = typeof target === "string" ? target : target.default;
  return {
    find: new RegExp(`^rollroom${entry.slice(1)}$`),
    replacement: resolve(import.meta.dirname, built.replace(/dist(.*)\.js$/, "src$1.ts")),
  };
});

// No test measures time, so these only end a test that hangs.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

const onNode = {
  setupFiles: "test/support/seed.ts",
  // Node loads the built package as it does for users, which is quicker than through Vite.
  server: { deps: { external: [/\/dist\/.*\.js$/] } },
  ...patience,
};

export default defineConfig({
  test: {
    projects: [
      {
        resolve: { alias: sourceAliases },
        test: {
          ...onNode,
          name: "virtual",
          include: filesOf("virtual"),
          isolate: false,
          restoreMocks: true,
          // In CI these get only the time that others leave.
          testTimeout: 600_000,
        },
      },
      {
        test: {
          ...onNode,
          name: "real",
          include: ["test/**/*.test.ts"],
          exclude: [...filesOf("virtual"), ...filesOf("long"), "test/{browser,cluster,package}/**"],
        },
      },
      { test: { ...onNode, name: "long", include: filesOf("long") } },
      {
        test: {
          ...onNode,
          name: "cluster",
          include: ["test/cluster/!(*.virtual).test.ts"],
          globalSetup: "test/cluster/postgres.ts",
          // A process that is starved for seconds loses its lease.
          maxConcurrency: 3,
        },
      },
      {
        test: {
          name: "browser",
          include: ["test/browser/*.test.ts"],
          fileParallelism: false,
          ...patience,
        },
      },
      {
        test: {
          name: "package",
          include: ["test/package/*.test.ts"],
          globalSetup: "test/package/pack.ts",
          ...patience,
        },
      },
    ],
  },
});
