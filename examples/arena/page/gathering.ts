import type { State } from "../rules/types.ts";
import type { Room } from "./room.ts";
import { byId } from "./show/dom.ts";
import { showRefusal } from "./show/refusal.ts";

/** The card that shows until everyone is ready. Returns a function to call on every draw. */
export function offerReady(room: Room, code: string | undefined): (state: State) => void {
  const [card, button, count] = [byId("gathering"), byId("ready"), byId("ready-count")];
  const isReady = (state: State): boolean => !!state.ships.get(room.playerId ?? NaN)?.ready;
  byId("room-code").textContent = code?.toUpperCase() ?? "";
  button.hidden = room.playerId === null;
  button.onclick = () => {
    // Or the next dash would press the button again.
    button.blur();
    room.request("ready", !isReady(room.predicted.state)).catch(showRefusal);
  };
  return (state) => {
    card.hidden = state.round.state !== "gathering" || room.status === "closed";
    if (card.hidden) return;
    const pilots = [...state.ships.values()].filter(
      (ship) => ship.ready !== undefined && !ship.away,
    );
    const text = `${pilots.filter(({ ready }) => ready).length} of ${pilots.length} ready`;
    if (count.textContent !== text) count.textContent = text;
    button.setAttribute("aria-pressed", `${isReady(state)}`);
  };
}
