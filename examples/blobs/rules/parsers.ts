export const MAX_NAME_LENGTH = 14;
export const MAX_CHAT_LENGTH = 120;

/** One short line, without the characters that would turn the text around it backwards. */
export function tidy(text: unknown, maxLength: number): string {
  if (typeof text !== "string") throw new Error("A name or a line of chat must be a string.");
  const words = text.split(/[\s\p{Cc}\p{Bidi_Control}]+/u).filter(Boolean);
  return [...words.join(" ")].slice(0, maxLength).join("");
}

export const parsePlayer = (data: unknown): { name: string } => ({
  name: tidy(Object(data).name ?? "", MAX_NAME_LENGTH),
});

export function parseChat(text: unknown): string {
  const line = tidy(text, MAX_CHAT_LENGTH);
  if (!line) throw new Error("A line of chat must not be empty.");
  return line;
}
