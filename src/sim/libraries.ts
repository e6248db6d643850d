// `import "rollroom/libraries"` goes above a package that keeps a function of `Math` as it loads,
// where nothing else of Rollroom's is imported before it.
import { forwardMath } from "./math/forwarders.ts";

forwardMath();
