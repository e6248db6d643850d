// Runs first in each pane's page. It stands between the page and its room, and reports to the panel.

import { messageOf } from "../../base/error.ts";
import { JOIN_HOOK, type JoinHook } from "../../page/join.ts";
import type { Token } from "../../page/web-socket.ts";
import { roomPath, serverUrl } from "../../protocol/url.ts";
import { askServer } from "../ask-server.ts";
import type { Settings, Task, TaskResult, ToPanel, ToProbe } from "../messages.ts";
import { Network } from "./network.ts";
import { reproduces } from "./past.ts";
import { Redirect } from "./redirect.ts";
import { Reporter } from "./reporter.ts";

function start(panel: string): void {
  const post = (message: ToPanel): void => parent.postMessage(message, panel);
  let routed: (roomId: string) => void;
  const network = new Network();
  const redirect = new Redirect((roomId) => {
    post({ type: "joining", roomId });
    return new Promise((resolve) => {
      routed = resolve;
    });
  });
  let settings: Settings;
  let markConfigured: () => void;
  const configured = new Promise<void>((resolve) => {
    markConfigured = resolve;
  });
  let reporter: Reporter | undefined;
  let pagesToken: Token | undefined;

  const hook: JoinHook = async (options, join) => {
    await configured;
    const spectate = settings.spectates || options.spectate;
    // Datagrams would go round the simulated link.
    const client = await redirect.join({ ...options, spectate, transport: undefined }, join);
    reporter?.stop();
    pagesToken = options.token;
    if (spectate && !options.spectate) {
      // The page takes itself for a player, so its input is ignored and not refused. No player has
      // the id 0, and with null `bindControls` would refuse the room.
      Object.defineProperty(client, "playerId", { value: 0 });
      Object.assign(client, { setInput() {}, send() {} });
    }
    const server = serverUrl(options.url, "").replace(/\?.*/, "");
    reporter = new Reporter(client, server, post, () => settings);
    return client;
  };
  Reflect.set(globalThis, JOIN_HOOK, hook);

  async function run(task: Task): Promise<TaskResult> {
    if (!reporter) throw new Error("The page is in no room.");
    const { client, server } = reporter;
    const ask = async (path: string, token: string | undefined, body?: object) => {
      token ??= typeof pagesToken === "function" ? await pagesToken() : pagesToken;
      return askServer(server + path, token, body);
    };
    if (task.name === "stall" || task.name === "cut") network[task.name](task.forMs);
    if (task.name === "leave") await network.closeAfter(() => client.leave());
    if (task.name === "check") return reproduces(client.mode.simulation, task.segment);
    if (task.name === "create room") {
      const payload = client.welcome?.payload;
      const body = { id: task.roomId, payload: payload ? JSON.parse(payload) : undefined };
      await ask("/rooms", task.token, body);
    }
    if (task.name !== "download replay") return undefined;
    return ask(`${roomPath(client.id)}/replay`, task.token);
  }

  addEventListener("message", (event: MessageEvent<ToProbe>) => {
    if (event.source !== parent || event.origin !== panel) return;
    // The page's own listeners are not to know.
    event.stopImmediatePropagation();
    const message = event.data;
    if (message.type === "settings") {
      settings = message.settings;
      network.setLink(settings.link);
      markConfigured();
    } else if (message.type === "route") {
      routed(message.roomId);
    } else if (message.type === "reload") {
      location.reload();
    } else if (message.type === "show") {
      reporter?.show(message.past);
    } else {
      const { id } = message;
      run(message.task).then(
        (result) => post({ type: "done", id, result }),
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
