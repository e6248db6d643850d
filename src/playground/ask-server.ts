import { errorOf } from "../protocol/http-error.ts";

/** A request to a game's server: a POST if there is a body. @throws what the server refused it with. */
export async function askServer(
  url: string,
  token: string | undefined,
  body?: object,
): Promise<Uint8Array> {
  // A `Request`, since a pane's probe redirects what its page fetches by a plain address.
  const request = new Request(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  const response = await fetch(request);
  if (!response.ok) throw await errorOf(response);
  return new Uint8Array(await response.arrayBuffer());
}
