// The modules in this folder know nothing of the network, so they can also show a replay.
import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../../game.ts";

/** All that drawing and sound need of a room. */
export type Source = Pick<ClientRoom<TypesOf<typeof game>>, "view" | "onEffect" | "playerId">;
