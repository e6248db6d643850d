import { canPause } from "../rules/pause.ts";
import type { State } from "../rules/types.ts";
import type { Room } from "./room.ts";
import { byId, write } from "./show/dom.ts";
import { showRefusal } from "./show/refusal.ts";

/** The button that pauses a friends' match, and the card that resumes it. Returns a function to call on every draw. */
export function offerPause(room: Room): (state: State) => void {
  const [pause, card, resume] = [byId("pause"), byId("paused"), byId("resume")];
  const plays = room.playerId !== null;
  const asks = (button: HTMLElement, isPaused: () => boolean): void => {
    button.onclick = () => {
      // Or the next dash would press the button again.
      button.blur();
      room.request("pause", isPaused()).catch(showRefusal);
    };
  };
  asks(pause, () => room.predicted.state.pausedBy === undefined);
  asks(resume, () => false);
  resume.hidden = !plays;
  return (state) => {
    const isOpen = room.status !== "closed";
    document.body.toggleAttribute("data-can-pause", isOpen && plays && canPause(state));
    card.hidden = !isOpen || state.pausedBy === undefined;
    pause.ariaPressed = `${!card.hidden}`;
    write("pauser", state.pausedBy ?? "");
  };
}
