import type { LobbyAccess } from "rollroom/node";

const FOR_ANYONE = ["create", "join", "watch", "match", "list", "host", "rematch"];

const sha256 = async (text: string): Promise<string> =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();

/** Anyone may play and watch. Hints take the secret, and a server without one takes none. */
export async function isAllowed({ action, token }: LobbyAccess, secret = ""): Promise<boolean> {
  if (action !== "hint") return FOR_ANYONE.includes(action);
  if (!token || !secret.trim()) return false;
  // By digest, so that the time it takes says nothing of how much was right.
  return (await sha256(token)) === (await sha256(secret.trim()));
}
