import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { concat, utf8 } from "../../src/base/bytes.ts";
import { RollroomError } from "../../src/base/error.ts";
import * as down from "../../src/protocol/downstream.ts";
import { AheadOfDeploy, identityOf } from "../../src/protocol/identity.ts";
import * as lobby from "../../src/protocol/lobby.ts";
import { CHUNK_BYTES, pack, unpack } from "../../src/protocol/packing.ts";
import * as up from "../../src/protocol/upstream.ts";
import * as datagrams from "../../src/stream/datagrams/wire.ts";
import {
  answer,
  confirmation,
  early,
  frame,
  inputMessage,
  list,
  messageOf,
} from "../support/messages.ts";
import { damaged, fuzz, misshapen } from "../support/mutation.ts";
import { GAMES, snapshotAfter } from "./games.ts";

const identity = identityOf(GAMES.plain);
const key = "s".repeat(32);
const codes = ["bad_message", "protocol_mismatch"];

/** A message that holds JSON, with its bytes damaged or with one of its fields. */
const withJson = (encode, value) =>
  fc.oneof(
    damaged(fc.constant(encode(value))),
    misshapen(fc.constant(value)).map((odd) => encode(odd ?? {})),
  );

describe("damaged bytes are read or refused, at a cost in step with their size", () => {
  test("from a client", () => {
    const hello = {
      ...identity,
      ...{ role: "player", secret: key, instance: "i", json: '{"name":"😀"}' },
      ...{ newSeat: true, noCreate: false, payloadId: "p" },
      ...{ token: "t", attempt: 1, returning: false, epoch: 0, frame: 0 },
    };
    const differences = [{ path: "x", room: "1", client: "2" }];
    const inputs = fc.oneof(
      damaged(inputMessage.map((input) => up.encodeInput(input, 300))),
      damaged(confirmation.map((progress) => up.encodeConfirm(progress, 300))),
      damaged(fc.constantFrom(up.encodePing(999), up.encodeRepair(7), up.encodeSnapshotRequest())),
      withJson(up.encodeHello, hello),
      withJson(up.encodeDiagnosis, { frame: 9, comparedFrame: 12, differences }),
    );
    return fuzz(inputs, (bytes) => up.decodeUpstream(bytes, 300), { codes, runs: 2000 });
  });

  test("from a room", () => {
    const others = fc.constantFrom(
      down.encodeError(new RollroomError("timeout", "Too late.")),
      down.encodeError(new AheadOfDeploy("version_mismatch", "Too soon.")),
      down.encodeWelcome({ playerId: 1, dropped: [1, 2] }),
      down.encodePong(2000),
      down.encodeHint({ name: "a", data: [1] }),
      down.encodeChunk(0, new Uint8Array(20)),
    );
    const batches = fc
      .tuple(list(frame).map(messageOf), list(answer))
      .map(([frames, answers]) => down.prefixFrames(frames, answers));
    const sound = fc.oneof(batches, list(early).map(down.encodeEarly), others);
    return fuzz(damaged(sound), down.decodeDownstream, { runs: 2000 });
  });

  test("as a packed chunk", () => {
    const chunks = [
      snapshotAfter(GAMES.plain, 3),
      utf8("ha".repeat(500)),
      new Uint8Array(Float64Array.from({ length: 40 }, (_, i) => i).buffer),
      new Uint8Array(CHUNK_BYTES),
    ];
    return fuzz(damaged(fc.constantFrom(...chunks.map(pack))), unpack, { allowance: CHUNK_BYTES });
  });

  test("to a queue", () => {
    const ticket = { ...identity, key, json: "{}", token: "t", party: { id: "tea", size: 2 } };
    const inputs = fc.oneof(
      withJson(lobby.encodeTicket, ticket),
      damaged(fc.constant(lobby.encodeSignal(lobby.HERE))),
    );
    return fuzz(inputs, lobby.decodeToQueue, { codes });
  });

  test("from a queue", () => {
    const inputs = fc.oneof(
      withJson(lobby.encodeWaiting, { waitedMs: 1500, players: 3, size: 4, missing: 0 }),
      damaged(fc.constant(lobby.encodePlaced("room-1"))),
      damaged(fc.constant(down.encodeError(new RollroomError("no_match", "No one came.")))),
    );
    return fuzz(inputs, (bytes) => {
      const message = lobby.decodeFromQueue(bytes);
      // As the page does, outside any `try`.
      return message?.type === lobby.WAITING ? [message.waiting.waitedMs] : message;
    });
  });

  const messages = list(fc.uint8Array()).map((all) =>
    all.map((bytes, i) => ({ seq: 126 + i, bytes })),
  );

  test("in a datagram", () => {
    const sound = messages.map((messages) =>
      datagrams.encodeDatagram({ number: 300, echo: 280, loss: 0.1, ack: 90, messages }),
    );
    return fuzz(damaged(sound), datagrams.decodeDatagram, { codes: [] });
  });

  test("as the datagram layer's own messages", () => {
    const inputs = fc.oneof(
      withJson(datagrams.encodeOffer, { port: 4433, ticket: key, hash: [1, 2] }),
      damaged(fc.constant(datagrams.encodeResume(300))),
    );
    const parse = (bytes) => datagrams.decodeOffer(bytes) ?? datagrams.decodeResume(bytes);
    return fuzz(inputs, parse, { codes: [], runs: 500 });
  });

  test("on a QUIC stream, cut anywhere", () => {
    const sound = messages.map((all) => concat(all.map(datagrams.encodeStreamed)));
    const parse = ([bytes, cut]) => {
      const decoder = new datagrams.StreamDecoder(1000);
      return decoder.read(bytes.subarray(0, cut)) && decoder.read(bytes.subarray(cut));
    };
    return fuzz(fc.tuple(damaged(sound), fc.nat(40)), parse, { codes: [], runs: 500 });
  });
});

test("news from a queue that is no object is refused", () => {
  expect(() => lobby.decodeFromQueue(lobby.encodeWaiting(null))).toThrow(/must be an object/);
});
