const VOLUME = 0.35;
const CANCEL_SECONDS = 0.02;
/** An exponential ramp cannot reach 0. */
const SILENT = 0.001;

/** A tone, or filtered noise, that slides from one pitch to another as it dies away. */
export interface Note {
  readonly wave: OscillatorType | "noise";
  readonly hz: readonly [from: number, to: number];
  readonly seconds: number;
  readonly level: number;
  readonly after?: number;
}

/** Fades a sound that is still playing. */
export type Hush = () => void;

/** Makes every sound from oscillators and noise, so there is nothing to download. */
export class Synth {
  #muted = false;
  #rig: { audio: AudioContext; master: GainNode; noise: AudioBuffer } | undefined;

  constructor() {
    // Browsers keep a page silent until it is touched.
    for (const type of ["pointerdown", "pointerup", "keydown"]) {
      addEventListener(type, () => this.#wake());
    }
  }

  get muted(): boolean {
    return this.#muted;
  }

  set muted(muted: boolean) {
    this.#muted = muted;
    this.#rig?.master.gain.setTargetAtTime(muted ? 0 : VOLUME, 0, CANCEL_SECONDS);
  }

  /** `pan` is from -1, left, to 1. */
  play(notes: readonly Note[], level = 1, pan = 0): Hush | undefined {
    if (this.#rig?.audio.state !== "running" || this.#muted || document.hidden) return undefined;
    const { audio, master, noise } = this.#rig;
    const fader = new GainNode(audio, { gain: level });
    fader.connect(new StereoPannerNode(audio, { pan })).connect(master);
    for (const { wave, hz, seconds, level, after = 0 } of notes) {
      const [start, end] = [audio.currentTime + after, audio.currentTime + after + seconds];
      const pitched =
        wave === "noise" ? new BiquadFilterNode(audio) : new OscillatorNode(audio, { type: wave });
      const source =
        pitched instanceof OscillatorNode
          ? pitched
          : new AudioBufferSourceNode(audio, { buffer: noise, loop: true });
      if (source !== pitched) source.connect(pitched);
      const envelope = new GainNode(audio, { gain: 0 });
      pitched.frequency.setValueAtTime(hz[0], start).exponentialRampToValueAtTime(hz[1], end);
      envelope.gain
        .setValueAtTime(0, start)
        .linearRampToValueAtTime(level, start + 0.004)
        .exponentialRampToValueAtTime(SILENT, end);
      pitched.connect(envelope).connect(fader);
      source.start(start);
      source.stop(end);
    }
    // Stopping dead would click.
    return () => {
      const now = audio.currentTime;
      fader.gain.setValueAtTime(level, now).linearRampToValueAtTime(0, now + CANCEL_SECONDS);
    };
  }

  #wake(): void {
    if (!this.#rig) {
      const audio = new AudioContext();
      const master = new GainNode(audio, { gain: this.#muted ? 0 : VOLUME });
      master.connect(new DynamicsCompressorNode(audio)).connect(audio.destination);
      const noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
      noise.copyToChannel(
        Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
        0,
      );
      this.#rig = { audio, master, noise };
    }
    // Without a sound device this fails, and the game goes on in silence.
    if (this.#rig.audio.state !== "running") this.#rig.audio.resume().catch(() => {});
  }
}
