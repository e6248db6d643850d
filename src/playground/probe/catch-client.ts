// biome-ignore-all lint/suspicious/noThenProperty: being asked for it is the point
import type { Client } from "../../client-sdk/client.ts";

const isClient = (value: object): value is Client =>
  Object.hasOwn(value, "resumeKey") && Object.hasOwn(value, "mode");

const disarm = (): boolean => Reflect.deleteProperty(Object.prototype, "then");

/**
 * Gets hold of the client that the page is about to be given, and gives it what `swap` returns.
 *
 * The SDK has no hook for this, so that a production build has no bytes for it. But a promise that is
 * resolved with an object asks that object for `then`, and so does the one that `joinRoom` returns.
 * The getter stands only from the opening of a room's socket until that moment.
 */
export function catchNextClient(swap: (client: Client) => Promise<Client>): () => void {
  Object.defineProperty(Object.prototype, "then", {
    configurable: true,
    get(this: object) {
      if (!isClient(this)) return undefined;
      disarm();
      return (resolve: (client: Client) => void, reject: () => void) =>
        swap(this).then(resolve, reject);
    },
    set(this: object, value: unknown) {
      const plain = { value, writable: true, enumerable: true, configurable: true };
      Object.defineProperty(this, "then", plain);
    },
  });
  return disarm;
}
