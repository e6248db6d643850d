import { playing, surviving } from "./conformance.ts";
import { keepingEvents, keepingSecrets, outside } from "./outside.ts";

playing("workerd");
surviving("workerd");
outside("workerd");
keepingEvents("workerd");
keepingSecrets("workerd", "bun");
