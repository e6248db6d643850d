// The code of a private room. It is an ordinary room id, of a shape that is easy to read aloud.

/** No 0, 1, I, L or O; one of each pair that looks alike; and no vowels, so no words. */
export const CODE_ALPHABET = "23456789cdfhjkmnprtvwxy";
export const CODE_LENGTH = 6;

/** Letters that are in no code, with the character that whoever types one has seen. */
const LOOK_ALIKES: Record<string, string> = { z: "2", s: "5", g: "6", b: "8", u: "v" };

export const isCode = (roomId: string): boolean =>
  roomId.length === CODE_LENGTH && [...roomId].every((it) => CODE_ALPHABET.includes(it));

export function randomCode(): string {
  // The remainder favours some characters by one part in 186 million.
  const draws = crypto.getRandomValues(new Uint32Array(CODE_LENGTH));
  return Array.from(draws, (draw) => CODE_ALPHABET[draw % CODE_ALPHABET.length]).join("");
}

/** The code that someone meant, whatever its letter case, spaces and dashes. It may be no code. */
export const tidyCode = (typed: string): string =>
  typed
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Pd}\p{Cf}]/gu, "")
    .replace(/./g, (it) => LOOK_ALIKES[it] ?? it);
