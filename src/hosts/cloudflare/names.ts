// One Durable Object class serves rooms, queues' directories and addresses, so that a worker needs one
// binding and no migration. An object's name is all that tells it which it is. No room id has a slash.

/** An object cannot always read its own name, so each request has it. */
export const NAME_HEADER = "Rollroom-Room";

export const addressName = (address: string | undefined): string => `address/${address ?? ""}`;

export type Role =
  | { readonly kind: "room"; readonly id: string }
  | { readonly kind: "queue"; readonly queue: string }
  | { readonly kind: "address" };

export function roleOf(request: Request): Role {
  const id = decodeURIComponent(request.headers.get(NAME_HEADER) ?? "");
  const [kind, queue] = id.split("/");
  if (queue === undefined) return { kind: "room", id };
  return kind === "queue" ? { kind, queue } : { kind: "address" };
}

/** Where an object is sent a call, whose JSON is the body. A socket or an upload keeps its own URL. */
export const CALL_URL = "https://object/call";
