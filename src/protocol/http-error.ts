import { type ErrorCode, RollroomError } from "../base/error.ts";

/** The error in a route's refusal, whose body is `{ error: { code, message } }`. */
export async function errorOf(response: Response): Promise<RollroomError> {
  const body: unknown = await response.json().catch(() => undefined);
  const { code, message } = Object(Object(body).error);
  return typeof code === "string"
    ? new RollroomError(code as ErrorCode, `${message}`)
    : new RollroomError("server_error", `The server answered with status ${response.status}.`);
}
