import { spawn } from "node:child_process";
import { once } from "node:events";
import { fail } from "../../base/error.ts";
import { type Arguments, type Command, EXIT, integerOption } from "../command.ts";
import { MAX_PANES, startPlayground } from "./servers.ts";

/** An address as people type it, where "localhost:5173" has no scheme. */
function pageUrl({ positionals }: Arguments): URL {
  const [typed, ...more] = positionals.map((text) => text.trim());
  if (!typed || more.length) {
    fail("bad_option", "Name your game's page, as in: rollroom playground http://localhost:5173");
  }
  const text = /^[a-z]+:\/\//i.test(typed) ? typed : `http://${typed}`;
  if (!(URL.canParse(text) && /^https?:/i.test(text))) {
    fail(
      "bad_option",
      `"${typed}" is not the address of a page. Start it with http:// or https://.`,
    );
  }
  return new URL(text);
}

function openInBrowser(url: string): void {
  const opener = { darwin: "open", win32: "explorer" }[process.platform as string] ?? "xdg-open";
  // The address is printed too, so a machine with no browser needs no message.
  spawn(opener, [url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

export const playground: Command = {
  usage: "URL",
  summary: "Show your game's page several times side by side, each as a player on its own link.",
  options: {
    players: { value: "COUNT", help: `How many to start with, up to ${MAX_PANES}. Default: 2.` },
    port: {
      value: "PORT",
      help: "Where the playground listens, on loopback. Default: a free one.",
    },
    token: {
      value: "TOKEN",
      help: "For the server's authorizeAdmin: fresh rooms and hidden replays.",
    },
  },
  async run(args) {
    const page = pageUrl(args);
    const { url } = await startPlayground({
      page,
      players: integerOption(args, "players", MAX_PANES) ?? 2,
      port: integerOption(args, "port", 65_535) ?? 0,
      token: args.options.token?.at(-1)?.trim(),
    });
    console.log(`Ready on ${url}\nThat is the playground for ${page}. Stop it with Ctrl+C.`);
    if (process.stdout.isTTY) openInBrowser(url);
    await once(process, "SIGINT");
    return EXIT.ok;
  },
};
