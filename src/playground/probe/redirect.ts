import type { JoinOptions } from "../../page/join.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";

const ROOM_PATH = /\/rooms\/([^/?#]+)/;

/**
 * Sends a page to the room that the panel chooses, in place of each that it names until it has got
 * into one. A later room, such as a rematch, is the page's own choice.
 */
export class Redirect {
  readonly #chooseRoom: (named: string) => Promise<string>;
  #choosing: Promise<void> | undefined;
  #hasJoined = false;
  #from = "";
  #to = "";

  constructor(chooseRoom: (named: string) => Promise<string>) {
    this.#chooseRoom = chooseRoom;
    // For a page that asks the server about its room, by the name that it knows.
    const native = fetch.bind(window);
    globalThis.fetch = (input, init) =>
      native(input instanceof Request ? input : this.#urlFor(`${input}`), init);
  }

  /** The client itself joins the chosen room, so `room.id` names the room that it is in. */
  async join<T>(options: JoinOptions, join: (options: JoinOptions) => Promise<T>): Promise<T> {
    try {
      const client = await join(await this.#optionsFor(options));
      this.#hasJoined = true;
      return client;
    } finally {
      if (!this.#hasJoined) this.#choosing = undefined;
    }
  }

  async #optionsFor(options: JoinOptions): Promise<JoinOptions> {
    let named: string;
    try {
      named = normalizeRoomId(options.roomId);
    } catch {
      // The join refuses it, with an error of the page's own class.
      return options;
    }
    this.#choosing ??= this.#chooseRoom(named).then((to) => {
      [this.#from, this.#to] = [named, to];
    });
    await this.#choosing;
    if (named !== this.#from || named === this.#to) return options;
    // A page that knows its own room to exist says nothing of this one.
    return { ...options, roomId: this.#to, create: undefined };
  }

  #urlFor(url: string): string {
    return url.replace(ROOM_PATH, (path, id) =>
      id === encodeURIComponent(this.#from) ? `/rooms/${encodeURIComponent(this.#to)}` : path,
    );
  }
}
