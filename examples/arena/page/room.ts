import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../game.ts";

export type Room = ClientRoom<TypesOf<typeof game>>;
