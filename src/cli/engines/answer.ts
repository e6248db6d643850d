// An engine answers with one marked line of JSON, among whatever else the code prints:
//
//   MARK {"value": ...}   or   MARK {"error": "..."}
//
// Before that it prints BEGUN, once the job's modules have loaded.
import { EngineFailure, EngineUnavailable, type Listener } from "./child.ts";

export const MARK = "@rollroom-answer ";
const BEGUN = "@rollroom-begun";
/** Room for the largest snapshot, in base 64. */
const MAX_ANSWER_LENGTH = 64 << 20;

/** The source of a function `answer`, which evaluates `expression` and gives the line. */
export const answering = (expression: string): string => `async function answer() {
  console.log("\\n${BEGUN}");
  let json;
  try {
    json = JSON.stringify({ value: await ${expression} });
  } catch (thrown) {
    json = JSON.stringify({ error: String(thrown?.message ?? thrown) });
  }
  return "\\n${MARK}" + json + "\\n";
}`;

function parseAnswer(json: string): unknown {
  let answer: { value?: unknown; error?: unknown };
  try {
    answer = Object(JSON.parse(json));
  } catch {
    throw new EngineFailure("its answer is not JSON");
  }
  if (answer.error !== undefined) throw new EngineUnavailable(`${answer.error}`);
  return answer.value;
}

/** Stays pending if the stream ends without an answer, so that the engine's exit says why. */
export function readAnswer(stream: NodeJS.ReadableStream, onBegun?: () => void): Promise<unknown> {
  return new Promise<string>((resolve, reject) => {
    let line = "";
    stream.setEncoding("utf8").on("data", (text: string) => {
      for (const [i, part] of text.split("\n").entries()) {
        if (i > 0 && line.startsWith(BEGUN)) onBegun?.();
        if (i > 0 && line.startsWith(MARK)) resolve(line.slice(MARK.length));
        line = i > 0 ? part : line + part;
      }
      if (line.length > MAX_ANSWER_LENGTH) {
        line = "";
        reject(new EngineFailure(`it printed a line of over ${MAX_ANSWER_LENGTH} characters`));
      }
    });
  }).then(parseAnswer);
}

/** Listens to an engine that answers on its standard output. */
export function outputListener(): Listener<unknown> {
  let hasBegun = false;
  return {
    answer: (output) =>
      readAnswer(output, () => {
        hasBegun = true;
      }),
    // An engine that refuses its flags or a module exits with an error code. A signal is a crash.
    neverBegan: (code) => !hasBegun && !!code,
  };
}
