// Chat, outside the simulation. plan.ts says what an entry is.
import { MAX_CHAT_BYTES } from "../../../src/sim/limits.ts";

/** What a line takes beside its text. */
const WRAPPER_BYTES = 40;
/** How long a minute's lines may take to reach a page that has just come back. */
const BACKLOG_MS = 5000;

export const messages = {
  /** Each page hears a line once, in its sender's order, as it was sent, and only if it may. */
  messages: [
    0.4,
    ({ dice, request, report, same }) => {
      const lines = [];
      const pages = [];
      let last;
      const write = (from) => {
        const text = dice.text(MAX_CHAT_BYTES - WRAPPER_BYTES);
        const line = { n: lines.length, text, ...(dice.chance(0.2) && { rude: true }) };
        lines.push({ ...line, from });
        return line;
      };
      const isTeam = (a, b) => a !== null && a % 2 === b % 2;
      function listen(room) {
        const page = { room, heard: new Set(), lastFrom: new Map() };
        pages.push(page);
        // Lines are held in memory, so a page that is away until the room has left it misses them.
        const cameIn = () => Object.assign(page, { cameTooLate: !!last?.heldBy.stopped });
        cameIn();
        room.on("status", (status) => status === "connected" && cameIn());
        room.on("message", ({ name, data, playerId }) => {
          const { n, text, rude, from } = lines[data.n];
          same("A message", [data.text, playerId], [text, from]);
          if (rude && from) report("A message that onMessage refused was heard.");
          if (name === "team" && !isTeam(room.playerId, from)) report("Team chat leaked.");
          if (page.heard.has(n)) report("A message was heard twice.");
          // A page that was loaded again starts its own order.
          const sender = lines[n].page ?? null;
          if (n < page.lastFrom.get(sender)) report("Messages changed their order.");
          page.heard.add(n);
          page.lastFrom.set(sender, n);
        });
      }
      /** Whatever the faults have left of its link, a page that stays gets the last line. */
      const isOwed = (players) =>
        pages.some(
          ({ room, heard, cameTooLate }) =>
            room.status === "connected" &&
            players.some((it) => it.joined && it.room === room) &&
            last.players.some(({ id }) => id === room.playerId) &&
            !(heard.has(last.n) || cameTooLate),
        );
      return {
        rules: {
          messages: { all: (line) => line, team: (line) => line },
          messageVisibleTo: (_, to, { name, from }) =>
            name === "all" || isTeam(to?.id ?? null, from.id),
        },
        options: { onMessage: ({ data }) => !data.rude },
        opened: listen,
        play(room) {
          if (!dice.chance(0.3)) return;
          room.sendMessage(dice.pick(["all", "team"]), write(room.playerId));
          lines.at(-1).page = room;
        },
        before(world) {
          for (let count = dice.int(0, 4); count > 0; count--) {
            request(world, () => world.sendMessage({ name: "all", data: write(null) }));
          }
        },
        after(world) {
          if (world.timeMs < world.server.downUntilMs || !world.server.runner?.room.running) return;
          const status = world.status();
          if (status.status !== "running") return;
          const data = write(null);
          world.sendMessage({ name: "all", data });
          last = { n: data.n, heldBy: world.server.runner.room, ...status };
          world.run(2500);
          world.checkers.push({
            // A page counts as settled once it has the frames, and the lines come after those.
            finish() {
              const untilMs = world.timeMs + BACKLOG_MS;
              while (isOwed(world.players) && world.timeMs < untilMs) world.run(100);
            },
          });
        },
        check({ status, players }) {
          if (status.epoch !== last?.epoch || status.status === "ended") return;
          if (isOwed(players)) report("A message never came.");
        },
      };
    },
  ],
};
