// An engine answers with one marked line of JSON, among whatever else the code prints:
//
//   MARK {"value": ...}   or   MARK {"error": "..."}
import { EngineFailure } from "./child.ts";

export const MARK = "@rollroom-answer ";
/** Room for the largest snapshot, in base 64. */
const MAX_ANSWER_LENGTH = 64 << 20;

/** The source of a function `answer`, which evaluates `expression` and gives the line. */
export const answering = (expression: string): string => `async function answer() {
  let json;
  try {
    json = JSON.stringify({ value: await ${expression} });
  } catch (thrown) {
    json = JSON.stringify({ error: String(thrown?.message ?? thrown) });
  }
  return "\\n${MARK}" + json + "\\n";
}`;

/** Stays pending if the stream ends without an answer, so that the engine's exit says why. */
export function readAnswer(stream: NodeJS.ReadableStream): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let line = "";
    stream.setEncoding("utf8").on("data", (text: string) => {
      for (const [i, part] of text.split("\n").entries()) {
        if (i > 0 && line.startsWith(MARK)) {
          const { value, error } = JSON.parse(line.slice(MARK.length));
          if (error === undefined) resolve(value);
          else reject(new EngineFailure(error));
        }
        line = i > 0 ? part : line + part;
      }
      if (line.length > MAX_ANSWER_LENGTH) {
        line = "";
        reject(new EngineFailure(`it printed a line of over ${MAX_ANSWER_LENGTH} characters`));
      }
    });
  });
}
