import { clamp, WIDTH } from "../../rules/field.ts";
import type { Effects } from "../../rules/types.ts";
import type { Source } from "./source.ts";
import type { Hush, Note, Synth } from "./synth.ts";

const tune = (wave: Note["wave"], gap: number, seconds: number, ...pitches: number[]): Note[] =>
  pitches.map((hz, i) => ({ wave, hz: [hz, hz], seconds, level: 0.4, after: i * gap }));

const SOUNDS = {
  plain: [{ wave: "square", hz: [880, 160], seconds: 0.14, level: 0.22 }],
  rapid: [{ wave: "square", hz: [1300, 380], seconds: 0.08, level: 0.16 }],
  spread: [
    { wave: "sawtooth", hz: [520, 80], seconds: 0.22, level: 0.3 },
    { wave: "noise", hz: [4000, 500], seconds: 0.14, level: 0.35 },
  ],
  wall: [{ wave: "noise", hz: [2400, 500], seconds: 0.06, level: 0.1 }],
  hull: [
    { wave: "triangle", hz: [300, 60], seconds: 0.18, level: 0.9 },
    { wave: "noise", hz: [5000, 700], seconds: 0.12, level: 0.5 },
  ],
  shield: [{ wave: "sine", hz: [1400, 2600], seconds: 0.22, level: 0.45 }],
  wrecked: [
    { wave: "noise", hz: [3200, 70], seconds: 0.9, level: 1.2 },
    { wave: "sine", hz: [150, 30], seconds: 0.6, level: 1.2 },
  ],
  dashing: [
    { wave: "noise", hz: [400, 6000], seconds: 0.3, level: 0.6 },
    { wave: "sine", hz: [180, 620], seconds: 0.2, level: 0.3 },
  ],
  arriving: [{ wave: "sine", hz: [220, 880], seconds: 0.4, level: 0.3 }],
  collected: tune("triangle", 0.06, 0.2, 659, 880, 1319),
  scored: tune("sine", 0.09, 0.35, 1047, 1568),
  won: tune("square", 0.13, 0.6, 523, 659, 784, 1047, 784, 1047),
  lost: tune("triangle", 0.18, 0.7, 523, 440, 349, 392),
} satisfies Record<string, Note[]>;

/** Plays the source's effects. Returns a function that stops it. */
export function playEffects(source: Source, synth: Synth): () => void {
  const on = <Name extends keyof Effects>(
    name: Name,
    play: (data: Effects[Name]) => Hush | undefined,
  ) => source.onEffect(name, { play, cancel: (hush) => hush?.() });
  const isOwn = (ship: unknown): boolean => ship === source.playerId;
  // The player's own sounds stand out from the rest.
  const play = (notes: Note[], { ship, x = WIDTH / 2 }: { ship: unknown; x?: number }) =>
    synth.play(notes, isOwn(ship) ? 1 : 0.4, clamp(x / WIDTH - 0.5, -1, 1));

  const stops = [
    on("fired", (fired) => play(SOUNDS[fired.gun], fired)),
    on("struck", (struck) => play(SOUNDS[struck.what], struck)),
    on("collected", (collected) => play(SOUNDS.collected, collected)),
    on("wrecked", (wrecked) =>
      isOwn(wrecked.by)
        ? synth.play([...SOUNDS.wrecked, ...SOUNDS.scored])
        : play(SOUNDS.wrecked, wrecked),
    ),
    on("stance", ({ id, to }) =>
      to === "dashing" || to === "arriving" ? play(SOUNDS[to], { ship: id }) : undefined,
    ),
    on("victory", ({ ship }) =>
      synth.play(isOwn(ship) || source.playerId === null ? SOUNDS.won : SOUNDS.lost),
    ),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
