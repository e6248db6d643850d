import type { Place } from "./program.ts";

export const WAIVER_EXAMPLE = "// rollroom-ignore: REASON";

const WAIVER = /\/[/*]+\s*rollroom-ignore\b[\s:-]*(.*?)\s*(?:\*\/|$)/i;
const COMMENT_LINE = /^\s*\/[/*]/;

/** The reason in a waiver that ends this line, or is among the comment lines just above it. */
export function waiverAt({ lines, line }: Place): string | undefined {
  for (let i = line - 1; i >= 0; i--) {
    const text = lines[i] ?? "";
    if (i < line - 1 && !COMMENT_LINE.test(text)) break;
    const reason = WAIVER.exec(text)?.[1];
    if (reason !== undefined) return reason;
  }
  return undefined;
}
