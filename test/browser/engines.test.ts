import { testEngines } from "../check/engine-suite.ts";

testEngines({ chromium: "Chrome", firefox: "Firefox" });
