import type { AdminAccess } from "rollroom/node";

const sha256 = async (text: string): Promise<string> =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();

/** Hints take the secret, and a server without one takes none. No one may do more than that. */
export async function mayHint({ action, token }: AdminAccess, secret = ""): Promise<boolean> {
  if (action !== "hint" || !token || !secret.trim()) return false;
  // By digest, so that the time it takes says nothing of how much was right.
  return (await sha256(token)) === (await sha256(secret.trim()));
}
