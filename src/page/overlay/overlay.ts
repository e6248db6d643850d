import { fail } from "../../base/error.ts";
import { aFunction, anAmount, check, checkFields, optional } from "../../base/validate.ts";
import type { WebSocketClass } from "../web-socket.ts";
import { CLEAR, type Conditions, WORST } from "./conditions.ts";
import { Panel, type Watched } from "./panel.ts";
import { slowSocket } from "./slow-socket.ts";

export interface OverlayOptions {
  /** The element to put it in. Default: it floats in the window's bottom left corner. */
  parent?: Element | undefined;
  /** The class to wrap. Default: the global one. */
  WebSocket?: WebSocketClass | undefined;
}

export interface Overlay {
  /** Pass it to `joinRoom`. Without that the graphs work, but the sliders slow nothing. */
  readonly WebSocket: WebSocketClass;
  readonly visible: boolean;
  readonly conditions: Conditions;
  /** @throws `bad_option` */
  show(room: Watched): void;
  /** Removes it from the page. The conditions stay in force. */
  hide(): void;
  /**
   * Moves the sliders from code. Fields that are left out stay as they are.
   *
   * @throws `bad_option`
   */
  setConditions(conditions: Partial<Conditions>): void;
}

const FLOATING = { position: "fixed", left: "8px", bottom: "8px", zIndex: "2147483647" };

/**
 * Graphs of a room's network, and sliders that make it worse. It touches the page only when shown.
 *
 * @throws `bad_option`
 * @example
 * const overlay = createOverlay();
 * const room = await joinRoom(game, { url, roomId, WebSocket: overlay.WebSocket });
 * overlay.show(room);
 */
export function createOverlay(options: OverlayOptions = {}): Overlay {
  checkFields("bad_option", "createOverlay's options", options, {
    parent: optional(["an element of the page", (value) => !!Object(value).appendChild]),
    WebSocket: optional(aFunction),
  });
  const { parent, WebSocket = globalThis.WebSocket } = options;
  if (!WebSocket)
    fail("bad_option", 'There is no WebSocket here. Pass the one from "ws" as options.WebSocket.');
  let conditions = CLEAR;
  let panel: Panel | undefined;

  function hide(): void {
    panel?.remove();
    panel = undefined;
  }

  function setConditions(changes: Partial<Conditions>): void {
    const rules = Object.entries(WORST).map(([name, max]) => [name, optional(anAmount(max))]);
    checkFields("bad_option", "conditions", changes, Object.fromEntries(rules));
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    conditions = { ...conditions, ...Object.fromEntries(given) };
    panel?.showConditions(conditions);
  }

  return {
    WebSocket: slowSocket(WebSocket, () => conditions),
    get visible() {
      return !!panel;
    },
    get conditions() {
      return { ...conditions };
    },
    show(room) {
      check("bad_option", "show's argument", room, [
        "the room that joinRoom resolved to",
        (value) => !!Object(value).stats,
      ]);
      if (typeof document === "undefined") fail("bad_option", "There is no page to show it on.");
      hide();
      panel = new Panel(room, setConditions);
      panel.showConditions(conditions);
      if (!parent) Object.assign(panel.element.style, FLOATING);
      (parent ?? document.body).appendChild(panel.element);
    },
    hide,
    setConditions,
  };
}
