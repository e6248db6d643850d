import { execFileSync } from "node:child_process";
import { buildSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { loadDigest } from "../../src/base/digest.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame } from "../../src/sim/index.ts";
import { openDocument, sealDocument } from "../../src/storage/rows.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

beforeAll(loadDigest);

test("a stored string comes back the same, whatever its length and its ends", () => {
  for (const length of [0, 1, 49, 50, 51, 66, 67, 199, 200, 201, 4096, 70_000]) {
    for (const odd of ["", "\ud83d", "\ude00", "\ude00\ud83d", "😀", "\ufeff", "\0", "\ufffd"]) {
      const text = "é".repeat(length);
      const document = { first: odd + text, list: [{ last: text + odd }], bytes: Uint8Array.of(1) };
      expect(openDocument(sealDocument(document))).toEqual(document);
    }
  }
});

const notes = defineGame({
  name: "notes",
  version: 1,
  tickRate: 10,
  maxPlayers: 4,
  input: {},
  commands: { note: String },
  events: { note: String },
  setup: () => ({ notes: [] }),
  onCommand: (state, _, { data }) => state.notes.push(data),
  onEvent: (state, { data }) => state.notes.push({ [data]: data.repeat(100) }),
  step() {},
});

test.each([
  ["half an emoji", `${"x".repeat(63)}\ud83d`, notes],
  ["a leading U+FEFF", `\ufeff${"語".repeat(70)}`, notes],
  [
    "both, in state mode",
    `\ufeff${"語".repeat(70)}\ud83d`,
    stateMode(notes, { visibleTo: (state) => state }),
  ],
])("seats, bans, event keys and the seed outlive a restart with %s", async (_, text, game) => {
  const { replay } = await play(
    (world) => {
      const ada = seated(world, { token: "a" });
      seated(world, { token: "b" });
      const event = { name: "note", key: text, data: text };
      ada.room.send("note", text);
      world.run(1000);
      world.kick({ userId: `${text}b`, ban: true, reason: text });
      world.sendEvent(event);
      world.run(1000);
      world.restart(0);
      world.run(3000);
      expect([ada.room.status, ada.room.playerId]).toEqual(["connected", 1]);
      expect(seated(world, { token: "b" }).room.error.code).toBe("banned");
      expect(world.sendEvent(event).duplicate).toBe(true);
      expect(ada.room.confirmed.state.notes).toEqual([text, { [text]: text.repeat(100) }]);
    },
    { game, seed: text, authorize: ({ token }) => ({ userId: text + token }) },
  );
  expect(await verifyReplay(game, await replay())).toMatchObject({ ok: true, truncated: false });
});

test("text that is read into a plain or a custom state takes about its own size in memory", () => {
  const contents = `
    import { Reader, Writer } from "./src/base/bytes.ts";
    import { custom } from "./src/sim/state/custom/custom.ts";
    import { plainStore } from "./src/sim/state/plain/plain.ts";
    const serialize = (stream, state) => (state.texts = stream.array(state.texts, stream.string));
    const heap = () => (gc(), process.memoryUsage().heapUsed);
    const kept = [];
    for (const store of [plainStore, custom({ create: () => ({}), serialize })]) {
      const writer = new Writer();
      store.write(writer, { texts: Array(200).fill("x".repeat(5000)) });
      const before = heap();
      kept.push(store.read(new Reader(writer.finish())));
      console.log((heap() - before) / kept.at(-1).texts.join("").length);
    }`;
  const [{ text }] = buildSync({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    write: false,
    format: "esm",
  }).outputFiles;
  const printed = execFileSync(process.execPath, ["--expose-gc", "--input-type=module"], {
    input: text,
  });
  const [plain, custom] = `${printed}`.split("\n").map(Number.parseFloat);
  expect(plain).toBeLessThan(3);
  expect(custom).toBeLessThan(3);
});
