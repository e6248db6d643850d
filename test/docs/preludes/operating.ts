import game from "./game.ts";

export const gameV1 = { ...game, version: 0 };
export function offerReload() {}
