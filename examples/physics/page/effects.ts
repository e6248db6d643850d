import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../game.ts";
import { KICK_REACH } from "../rules/runners.ts";
import type { Confetti } from "./confetti.ts";
import { CHALK, KITS, WOOD } from "./pen.ts";

let audio: AudioContext | undefined;

/** A note that slides from one pitch to another. */
function blip(fromHz: number, toHz: number, seconds: number, volume: number): void {
  if (audio?.state !== "running") return;
  const end = audio.currentTime + seconds;
  const tone = new OscillatorNode(audio, { type: "triangle", frequency: fromHz });
  const level = new GainNode(audio, { gain: volume });
  tone.frequency.exponentialRampToValueAtTime(toHz, end);
  level.gain.exponentialRampToValueAtTime(0.001, end);
  tone.connect(level).connect(audio.destination);
  tone.start();
  tone.stop(end);
}

export function playEffects(room: ClientRoom<TypesOf<typeof game>>, confetti: Confetti): void {
  // Browsers allow sound only after a gesture.
  for (const gesture of ["keydown", "pointerup"]) {
    addEventListener(gesture, () => {
      audio ??= new AudioContext();
      // Without a sound device this fails, and the game goes on in silence.
      audio.resume().catch(() => {});
    });
  }
  room.onEffect("jumped", {
    play(spot) {
      confetti.burst(spot, CHALK, 5, 2);
      blip(260, 520, 0.1, 0.08);
    },
  });
  room.onEffect("kicked", {
    play(kick) {
      confetti.ring(kick, KICK_REACH);
      blip(kick.hit ? 220 : 500, 60, 0.14, kick.hit ? 0.4 : 0.06);
    },
  });
  room.onEffect("bumped", {
    play({ ball, force }) {
      blip(ball ? 170 : 110, 70, 0.07, Math.min(force / 4000, 0.25));
    },
  });
  room.onEffect("smashed", {
    play(spot) {
      confetti.burst(spot, WOOD, 22, 8);
      blip(700, 50, 0.2, 0.25);
    },
  });
  room.onEffect("scored", {
    play(goal) {
      confetti.ring(goal, 9);
      for (const colour of [KITS[goal.team].colour, CHALK]) confetti.burst(goal, colour, 90, 20);
      for (const hz of [262, 330, 392]) blip(hz, 2 * hz, 0.9, 0.15);
    },
  });
}
