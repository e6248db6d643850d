// Property tests try the same cases on every run. TEST_SEED chooses others.
import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1) });
