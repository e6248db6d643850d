// The arena's pages. These files share one workerd and one Chromium, which arena/support.ts starts.
import "./arena/lobby.ts";
import "./arena/playing.ts";
import "./arena/outages.ts";
import "./arena/replays.ts";
