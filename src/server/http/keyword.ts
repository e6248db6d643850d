/** A keyword as people type it. What is no string gives "", which is no keyword. */
export const tidy = (value: unknown): string =>
  typeof value === "string" ? value.trim().toLowerCase() : "";
