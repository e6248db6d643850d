// The values of a URL's query, as their types. What is none is left for the caller's check to refuse.

export const numberIn = (text: string | undefined): number | undefined =>
  text?.trim() ? Number(text) : undefined;

/** A name that stands alone means true. */
export function booleanIn(text: string | undefined): boolean | undefined {
  const word = text?.trim().toLowerCase();
  if (word === "" || word === "true") return true;
  return word === "false" ? false : (word as never);
}
