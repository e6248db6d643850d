import { defineConfig } from "vitest/config";

// No test measures time, so these only end a test that hangs.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

const NOT_ON_NODE = ["test/browser/**", "test/package/**"];

/** Tests that only compute: they start no process, open no socket and wait for no real timer. */
const VIRTUAL_TIME = [
  "test/{fuzz,netcode,sim,state,state-mode}/*.test.ts",
  "test/{arena,diff,fog,rails,swarm}.test.ts",
  "test/check/{filters,sync-test}.test.ts",
  "test/lobby/{faults,quick-match,rated,recipe,room-table,rooms}.test.ts",
  "test/operating/open-batches.test.ts",
  "test/rapier/{crateball,exact,rewind,view,world}.test.ts",
  "test/replay/{file,perspective,player,recording}.test.ts",
];

/** `npm test` runs all, or with TEST_CLOCK one of these halves, which .ci/run runs side by side. */
const HALVES = {
  real: { exclude: [...NOT_ON_NODE, ...VIRTUAL_TIME] },
  // One process loads the netcode, and warms it up, once. It gets only the time that others leave.
  virtual: {
    include: VIRTUAL_TIME,
    isolate: false,
    fileParallelism: false,
    restoreMocks: true,
    testTimeout: 600_000,
  },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "node",
          include: ["test/**/*.test.ts"],
          exclude: NOT_ON_NODE,
          setupFiles: "test/support/seed.ts",
          ...patience,
          ...HALVES[process.env.TEST_CLOCK ?? ""],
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
