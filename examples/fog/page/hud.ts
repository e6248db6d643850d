import { isDawn, NIGHT_FRAMES } from "../rules/night.ts";
import type { State } from "../rules/types.ts";
import { MAX_EMBERS, worthOf } from "../rules/walkers.ts";
import { TICK_RATE } from "../rules/wood.ts";
import type { Room } from "./bursts.ts";
import { cloakOf } from "./pen.ts";

export const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

export function write(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

const nameOf = (id: number, room: Room): string => (id === room.playerId ? "You" : `Walker ${id}`);

function headline(state: State, room: Room): string {
  if (room.status === "reconnecting") return "Reconnecting…";
  const best = Math.max(...[...state.scores.values()].map(({ tonight }) => tonight));
  if (!isDawn(state)) return "";
  const winners = [...state.scores].filter(([, { tonight }]) => tonight === best);
  const names = winners.map(([id]) => nameOf(id, room)).join(" and ");
  return best > 0 ? `Dawn. ${names} brought home ${best}.` : "Dawn. The fire went hungry.";
}

function advice(state: State, room: Room): string {
  const embers = state.walkers.get(room.playerId ?? NaN)?.embers;
  if (embers === undefined) return "You see only what the fires and the moon light.";
  if (!embers) return "Find embers, and bring them to the campfire. A flare banishes wraiths.";
  const more = embers < MAX_EMBERS ? `One more makes it ${worthOf(embers + 1)}.` : "Run!";
  return `You carry ${embers}, worth ${worthOf(embers)} at the campfire. ${more}`;
}

export function drawHud(state: State, room: Room): void {
  const framesLeft = Math.max(0, state.duskAt + NIGHT_FRAMES - state.frame);
  write(element("clock"), `Dawn in ${Math.ceil(framesLeft / TICK_RATE)} s`);
  write(element("banner"), headline(state, room));
  write(element("advice"), advice(state, room));

  const moon = element("moon") as HTMLButtonElement;
  const restSeconds = Math.ceil((state.moonReadyAt - state.frame) / TICK_RATE);
  moon.disabled = restSeconds > 0;
  write(moon, moon.disabled ? `Moon in ${restSeconds} s` : "Call the moon");

  const list = element("scores");
  while (list.children.length > state.scores.size) list.lastElementChild?.remove();
  [...state.scores].forEach(([id, { slot, tonight, best }], i) => {
    const row = (list.children[i] ?? list.appendChild(document.createElement("li"))) as HTMLElement;
    write(row, `${nameOf(id, room)}: ${tonight}${best ? ` (best ${best})` : ""}`);
    row.style.color = cloakOf(slot);
  });
}
