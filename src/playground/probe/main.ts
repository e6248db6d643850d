// Runs first in each pane's page. It stands between the page and its room, and reports to the panel.

import { messageOf } from "../../base/error.ts";
import type { Client } from "../../client-sdk/client.ts";
import type { Settings, Task, ToPanel, ToProbe } from "../messages.ts";
import { catchNextClient } from "./catch-client.ts";
import { Network } from "./network.ts";
import type { PaneSocket } from "./pane-socket.ts";
import { Reporter } from "./reporter.ts";
import { spectatorFor } from "./spectator.ts";

function start(panel: string): void {
  const post = (message: ToPanel): void => parent.postMessage(message, panel);
  let routed: (roomId: string) => void;
  const network = new Network((roomId) => {
    post({ type: "joining", roomId });
    return new Promise((resolve) => {
      routed = resolve;
    });
  });
  let settings: Settings;
  let reporter: Reporter | undefined;

  /** The probe's own spectator is joining, and is not to be caught. */
  let swapping = false;

  async function watch(joined: Client, socket: PaneSocket): Promise<Client> {
    swapping = true;
    try {
      const client = settings.spectates ? await spectatorFor(joined, socket) : joined;
      reporter?.stop();
      reporter = new Reporter(client, socket.roomId, post, () => settings);
      return client;
    } finally {
      swapping = false;
    }
  }
  network.onJoining = (socket) =>
    swapping ? () => {} : catchNextClient((joined) => watch(joined, socket));

  async function run(task: Task): Promise<Uint8Array | undefined> {
    if (task.name === "stall" || task.name === "cut") network[task.name](task.forMs);
    if (task.name === "leave") await network.closeAfter(() => reporter?.client.leave());
    if (task.name === "create room") {
      const payload = reporter?.client.welcome?.payload;
      const body = { id: task.roomId, payload: payload ? JSON.parse(payload) : undefined };
      await network.ask("/rooms", task.token, body);
    }
    if (task.name !== "download replay") return undefined;
    return network.ask(`/rooms/${encodeURIComponent(reporter?.roomId ?? "")}/replay`, task.token);
  }

  addEventListener("message", (event: MessageEvent<ToProbe>) => {
    if (event.source !== parent || event.origin !== panel) return;
    // The page's own listeners are not to know.
    event.stopImmediatePropagation();
    const message = event.data;
    if (message.type === "settings") {
      settings = message.settings;
      network.configure(settings);
    } else if (message.type === "route") {
      routed(message.roomId);
    } else if (message.type === "reload") {
      location.reload();
    } else if (message.type === "show") {
      reporter?.show(message.past);
    } else {
      const { id } = message;
      run(message.task).then(
        (bytes) => post({ type: "done", id, bytes }),
        (thrown) => post({ type: "done", id, error: messageOf(thrown) }),
      );
    }
  });
  // A page that prevents the default of a click would not get the keys by itself.
  addEventListener("pointerdown", () => focus(), true);
  addEventListener("focus", () => post({ type: "focused" }));
  post({ type: "loaded" });
}

const panel = document.currentScript?.dataset.panel;
if (panel && parent !== window && parent === top) start(panel);
