import { playing, surviving } from "./conformance.ts";

playing("workerd");
surviving("workerd");
