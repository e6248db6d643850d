import { joinRoom } from "rollroom/client";
import { bindControls, key } from "rollroom/controls";
import { simulate } from "rollroom/testing";
import { expectTypeOf } from "vitest";
import { game, type State } from "./game.ts";

const place = { url: "http://localhost:8787", roomId: "friday" };
const room = await joinRoom(game, { ...place, data: { name: "Ada" } });
// @ts-expect-error a misspelt field of the player's data
joinRoom(game, { ...place, data: { nmae: "Ada" } });
// @ts-expect-error a misspelt option
joinRoom(game, { ...place, spectator: true });

expectTypeOf(room.view()).toEqualTypeOf<State>();
expectTypeOf(room.predicted.state).toEqualTypeOf<State>();
expectTypeOf(room.confirmed.hash).toEqualTypeOf<string | null>();
expectTypeOf(room.playerId).toEqualTypeOf<number | null>();

room.setInput({ x: 1, dash: true });
// @ts-expect-error a misspelt input
room.setInput({ dahs: true });
// @ts-expect-error an axis is a number
room.setInput({ x: true });

// A schema's defaults may be left out.
room.send("build", { at: 3 });
// @ts-expect-error a misspelt command
room.send("biuld", { at: 3 });
// @ts-expect-error another command's data
room.send("build", "here");
// @ts-expect-error events are the server's to send
room.send("gift", 1);

expectTypeOf(await room.request("build", { at: 3 })).toEqualTypeOf<{ readonly frame: number }>();
room.request("build", { at: 3 }, { signal: AbortSignal.timeout(5000) });
// @ts-expect-error a misspelt command
room.request("biuld", { at: 3 });
// @ts-expect-error its data is missing
room.request("build");

room.on("confirmed", ({ state }) => expectTypeOf(state).toEqualTypeOf<State>());
// @ts-expect-error a misspelt event
room.on("confirm", () => {});

room.onEffect("tagged", {
  play: ({ by }) => new Date(by),
  cancel: (handle) => expectTypeOf(handle).toEqualTypeOf<Date>(),
});
// @ts-expect-error a misspelt effect
room.onEffect("taged", {});

// @ts-expect-error an error code that does not exist
room.error?.code === "room_is_full";

bindControls(game, room, { dash: key("space") });
// @ts-expect-error a misspelt input
bindControls(game, room, { dahs: key("space") });

const { players } = await simulate(game, {
  // @ts-expect-error a misspelt input
  players: [{ play: (room) => room.setInput({ dahs: true }) }],
});
expectTypeOf(players[0]?.room.confirmed.state).toEqualTypeOf<State | undefined>();
