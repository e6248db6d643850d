import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import fc from "fast-check";
import { test } from "vitest";
import { concat, fromUtf8, Reader, utf8, Writer } from "../../src/base/bytes.ts";
import { checksum, HEADER, SEGMENT } from "../../src/storage/replay/format.ts";
import { readSections } from "../../src/storage/replay/sections.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { game as keptGame } from "../kept/game.ts";
import { clip } from "../replay/support.ts";
import { damaged, fuzz, misshapen } from "../support/mutation.ts";
import { GAMES } from "./games.ts";

const codes = ["bad_replay", "bad_payload", "bad_message"].concat(
  ["game", "version", "input", "protocol"].map((what) => `${what}_mismatch`),
);

function open({ kind, body }) {
  const reader = new Reader(body);
  const label = reader.blob();
  return { kind, label, content: reader.left ? inflateSync(reader.raw(reader.left)) : undefined };
}

function seal({ kind, label, content }) {
  const body = new Writer().blob(label);
  if (content) body.raw(deflateSync(content));
  const head = new Writer().u8(kind).u32(body.length).u32(checksum(body.finish()));
  return concat([head.u32(checksum(head.finish())).finish(), body.finish()]);
}

/** The file with one section's label or content damaged, and with checksums that hold. */
function resealed(file) {
  const sections = [...readSections(file)];
  const opened = sections.map(open);
  const sealed = opened.map(seal);
  const variants = opened.flatMap((section, i) => {
    const withPart = (part) => (bytes) =>
      concat([
        file.subarray(0, sections[0].at),
        ...sealed.with(i, seal({ ...section, [part]: bytes })),
      ]);
    const parts = ["label", "content"].filter((part) => section[part]?.length);
    const all = parts.map((part) => damaged(fc.constant(section[part])).map(withPart(part)));
    const json = { [HEADER]: "content", [SEGMENT]: "label" }[section.kind];
    if (!json) return all;
    const odd = misshapen(fc.constant(JSON.parse(fromUtf8(section[json]))));
    return [...all, odd.map((value) => utf8(JSON.stringify(value) ?? "")).map(withPart(json))];
  });
  return fc.oneof(...variants);
}

test("a replay with damaged bytes is refused, or plays as far as it is whole", async () => {
  const file = await clip(12, { game: GAMES.plain });
  const parse = (bytes) => verifyReplay(GAMES.plain, bytes);
  await fuzz(damaged(fc.constant(file)), parse, { codes: ["bad_replay"], runs: 150 });
});

test.each(Object.entries(GAMES))(
  "a replay with %s that is damaged behind its checksums is refused, or gets a verdict",
  async (_, game) => {
    const inputs = resealed(await clip(12, { game }));
    await fuzz(inputs, (bytes) => verifyReplay(game, bytes), { codes, runs: 80 });
  },
);

test("so is a replay of format 1, which is migrated", async () => {
  const inputs = resealed(new Uint8Array(readFileSync("test/kept/releases/0.2.0/match.replay")));
  await fuzz(inputs, (bytes) => verifyReplay(keptGame, bytes), { codes, runs: 60 });
});
