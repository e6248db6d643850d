import { absentFrom, allHereAreReady, pilotsOf } from "../rules/gathering.ts";
import type { State } from "../rules/types.ts";
import type { Room } from "./room.ts";
import { byId, write } from "./show/dom.ts";
import { showRefusal } from "./show/refusal.ts";

/** The card that shows until everyone is ready. Returns a function to call on every draw. */
export function offerReady(room: Room, code: string | undefined): (state: State) => void {
  const [card, ready, start] = [byId("gathering"), byId("ready"), byId("start")];
  const isReady = (state: State): boolean => !!state.ships.get(room.playerId ?? NaN)?.ready;
  write("room-code", code ?? "");
  ready.hidden = room.playerId === null;
  ready.onclick = () => {
    // Or the next dash would press the button again.
    ready.blur();
    room.request("ready", !isReady(room.predicted.state)).catch(showRefusal);
  };
  start.onclick = () => room.request("start", null).catch(showRefusal);
  return (state) => {
    card.hidden = state.round.state !== "gathering" || room.status === "closed";
    if (card.hidden) return;
    const here = pilotsOf(state).filter(({ away }) => !away);
    const absent = absentFrom(state);
    const seats = here.length + absent.length;
    write("ready-count", `${here.filter((ship) => ship.ready).length} of ${seats} ready`);
    write("absent-names", absent.join(", "));
    byId("absent").hidden = !absent.length;
    start.hidden = !(isReady(state) && allHereAreReady(state));
    ready.ariaPressed = `${isReady(state)}`;
  };
}
