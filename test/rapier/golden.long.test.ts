import { testPhysicsReplays } from "./golden/suite.ts";

testPhysicsReplays("node", "bun", "deno", "workerd");
