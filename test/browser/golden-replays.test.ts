import { testGoldenReplays } from "../replay/golden/suite.ts";

testGoldenReplays("chromium", "firefox");
