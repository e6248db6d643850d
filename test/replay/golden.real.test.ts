import { testGoldenReplays } from "./golden/suite.ts";

testGoldenReplays("node", "bun", "deno", "workerd");
