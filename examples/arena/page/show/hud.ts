import { BREAK_FRAMES, roundFramesOf, WINNING_SCORE } from "../../rules/round.ts";
import type { Ship, State } from "../../rules/types.ts";
import { byId, flasher, make } from "./dom.ts";
import { colorOf } from "./palette.ts";
import type { Source } from "./source.ts";

const VICTORY_MS = 3500;

function clockText(state: State): string {
  const { frame, round, match } = state;
  const secondsLeft = (frames: number): number => Math.ceil((round.since + frames - frame) / 60);
  if (round.state === "gathering") return "Warming up";
  if (match && match.played === match.rounds) return "Match over";
  if (round.state === "over") return `Next round in ${secondsLeft(BREAK_FRAMES)}`;
  const seconds = secondsLeft(roundFramesOf(state));
  const which = match ? `${match.played + 1}/${match.rounds} · ` : "";
  return which + (seconds > 0 ? `First to ${WINNING_SCORE} · ${seconds} s` : "Sudden death");
}

function row(ship: Ship, isOwn: boolean): HTMLElement {
  const note = ship.id < 0 ? "bot" : ship.away ? "away" : ship.ready ? "ready" : isOwn ? "you" : "";
  const item = make(
    "li",
    isOwn ? "own" : "",
    make("bdi", "name", ship.name),
    make("small", "", note),
    make("span", "wins", ship.wins > 1 ? `★${ship.wins}` : "★".repeat(ship.wins)),
    make("b", "", `${ship.score}`),
  );
  item.style.color = colorOf(ship);
  return item;
}

/** The scoreboard, the clock and the winner's name, in #scores, #clock and #victory. */
export class Hud {
  /** Stops listening for effects. */
  readonly stop: () => void;
  readonly #source: Source;
  readonly #scores = byId("scores");
  readonly #clock = byId("clock");
  readonly #banner = byId("victory");
  #shown = "";

  constructor(source: Source) {
    this.#source = source;
    const banner = this.#banner;
    this.hideWinner();
    const announce = flasher(banner, VICTORY_MS);
    this.stop = source.onEffect("victory", {
      play(winner) {
        banner.style.color = colorOf(winner);
        announce(winner.ship === source.playerId ? "You win!" : `${winner.name} wins`);
      },
    });
  }

  /** For when the match on show jumps to another moment. */
  hideWinner(): void {
    this.#banner.hidden = true;
  }

  draw(state: State): void {
    const ships = [...state.ships.values()].sort((a, b) => b.score - a.score || b.id - a.id);
    const clock = clockText(state);
    // Most frames change nothing here, and the DOM is slow.
    const shown = JSON.stringify([
      clock,
      ships.map((s) => [s.id, s.name, s.score, s.wins, s.away, s.ready]),
    ]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#clock.textContent = clock;
    this.#scores.replaceChildren(...ships.map((s) => row(s, s.id === this.#source.playerId)));
  }
}
