// The rooms in a Bun, Deno or Node process, behind Vite's proxy.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import process from "node:process";
import { setTimeout as pause } from "node:timers/promises";
import type { Plugin, UserConfig } from "vite";
import type { DevHost } from "./dev-host.ts";
import { type Fault, faultOf } from "./fault.ts";
import { loopAdvice } from "./loop-limit.ts";
import { watchServer } from "./watchdog.ts";

const HOST = "127.0.0.1";
const ROUTES = ["/rooms", "/lobby", "/health", "/metrics"];
const POLL_MS = 25;
/** For a server to listen, and for one to store its rooms and exit. */
const PATIENCE_MS = 30_000;
const MAX_ERROR_LENGTH = 4000;
/** Vite's own list, which a setting replaces, and the rooms, whose rows hold the keys of seats. */
const PRIVATE_FILES = [
  ...[".env", ".env.*", "*.{crt,pem,key,p12,pfx,cer,der}", ".npmrc", ".yarnrc.yml", "**/.git/**"],
  "rooms.sqlite*",
];

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, HOST);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export class ServerProcess implements DevHost {
  readonly plugin: Plugin;
  onFault?: (fault: Fault) => void;
  onStuck?: (fault: Fault | undefined) => void;
  readonly #command: readonly string[];
  readonly #maxLoopMs: number;
  #root = "";
  #port = 0;
  #running: { child: ChildProcess; ended: Promise<Fault> } | undefined;
  /** It handles no signal then, so it must be killed. */
  #isStuck = false;
  /** Requests wait for this, so that a restart refuses none. */
  #started: Promise<unknown>;
  #firstStarted!: () => void;

  constructor(command: readonly string[], paths: readonly string[], maxLoopMs: number) {
    this.#maxLoopMs = maxLoopMs;
    this.#command = command;
    this.#started = new Promise<void>((done) => {
      this.#firstStarted = done;
    });
    this.plugin = {
      name: "rollroom:server",
      config: () => this.#config([...ROUTES, ...paths]),
      configResolved: ({ root }) => {
        this.#root = root;
      },
      buildEnd: () => this.#stop(),
    };
  }

  skipStart(): void {
    this.#firstStarted();
  }

  restart(): Promise<Fault | undefined> {
    const started = this.#stop().then(() => this.#start());
    this.#started = started.finally(this.#firstStarted);
    return started;
  }

  async #config(paths: string[]): Promise<UserConfig> {
    this.#port = await freePort();
    const bypass = async (): Promise<void> => void (await this.#started);
    const target = { target: `http://${HOST}:${this.#port}`, ws: true, bypass };
    const patternOf = (path: string): string =>
      `^${path.replace(/\/$/, "").replace(/[^\w/]/g, "\\$&")}([/?]|$)`;
    return {
      server: {
        proxy: Object.fromEntries(paths.map((path) => [patternOf(path), target])),
        fs: { deny: PRIVATE_FILES },
        watch: { ignored: ["**/rooms.sqlite*"] },
      },
    };
  }

  async #start(): Promise<Fault | undefined> {
    const [program = "", ...args] = this.#command;
    const env = { ...process.env, HOST, PORT: `${this.#port}`, ROLLROOM_DEV: "1" };
    const child = spawn(program, args, {
      cwd: this.#root,
      env,
      stdio: ["ignore", "inherit", "pipe"],
    });
    const orphaned = (): void => this.#end(child);
    process.on("exit", orphaned);
    let printed = "";
    child.stderr.on("data", (text) => {
      process.stderr.write(text);
      printed = `${printed}${text}`.slice(-MAX_ERROR_LENGTH);
    });
    const ended = once(child, "close")
      .then(
        ([code, signal]) => `The server exited with ${code ?? signal}.\n\n${printed}`,
        ({ message }) => `${program} did not start. Is it installed? (${message})`,
      )
      .then((message) => faultOf(new Error(message)))
      .finally(() => process.off("exit", orphaned));
    this.#running = { child, ended };

    const deadlineMs = performance.now() + PATIENCE_MS;
    while (!(await isListening(this.#port))) {
      const fault = await Promise.race([ended, pause(POLL_MS)]);
      if (fault) return fault;
      if (performance.now() > deadlineMs) {
        return { message: "The server is not listening. Have it read PORT and HOST.", stack: "" };
      }
    }
    void ended.then((fault) => this.#running?.child === child && this.onFault?.(fault));
    this.#watch(child);
    return undefined;
  }

  /** A server that is stuck is left until the next save, since a debugger may be what holds it. */
  #watch(child: ChildProcess): void {
    // Ctrl-C ends Vite at once, and would leave the loop running.
    const interrupted = (): void => {
      this.#end(child);
      process.kill(process.pid, "SIGINT");
    };
    const message = `The server has stopped answering, as it does in an endless loop. The next save restarts it. ${loopAdvice(this.#maxLoopMs)}`;
    const stop = watchServer({ host: HOST, port: this.#port }, this.#maxLoopMs, (isStuck) => {
      this.#isStuck = isStuck;
      process[isStuck ? "once" : "off"]("SIGINT", interrupted);
      if (this.#running?.child === child)
        this.onStuck?.(isStuck ? { message, stack: "" } : undefined);
      else this.#end(child);
    });
    child.once("exit", () => {
      stop();
      this.#isStuck = false;
      process.off("SIGINT", interrupted);
    });
  }

  #end(child: ChildProcess): void {
    child.kill(this.#isStuck ? "SIGKILL" : "SIGTERM");
  }

  /** On SIGTERM the server stores its rooms, and the next one goes on with them. */
  async #stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running) this.#end(running.child);
    const timer = setTimeout(() => running?.child.kill("SIGKILL"), PATIENCE_MS);
    await running?.ended;
    clearTimeout(timer);
  }
}
