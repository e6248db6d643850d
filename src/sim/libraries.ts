// `import "rollroom/libraries"`, above a game's other imports, makes packages that keep a function
// of `Math` as they load deterministic in game code. It is not the default, since it changes the
// results of a game that has such a package.
import { forwardMath } from "./math/forwarders.ts";

forwardMath();
