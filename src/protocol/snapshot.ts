// One committed frame, whole. Rooms and replays store these bytes, so a change here needs a new
// storage format, a new replay format and a migration.
//
//   frame       varint
//   checkpoint  4 x 4 bytes
//   result      0, or 1 and JSON
//   roster      list of: join, a byte (1: connected, 2: hidden), list of input values
//   state       as the game's store writes it
//   extensions  to the end, each a tag and its bytes. A game gets only those that it has use for,
//               and skips the rest: its rules may have changed since the snapshot was stored
//
//   join        slot, id, data as JSON, party or 0, 1 for a bot or 0
import { type Bytes, Reader, Writer } from "../base/bytes.ts";
import type { Game } from "../sim/game-types.ts";
import type { Moment } from "../sim/moment.ts";
import { createMember, type Join, presenceOf, withPresence } from "../sim/roster.ts";
import { wholeStore } from "../sim/state/plain/plain.ts";

/** The extension for lag compensation: see sim/rewind/history.ts. */
const HISTORY = 1;
/** The extension, with no bytes, of a match that began in storage format 1. */
export const BEGAN_IN_FORMAT_1 = 2;
/** That of a match that has slept: how long in all, then the deadline as a double if it sleeps. */
const SLEEP = 3;

export const writeJoin = (
  writer: Writer,
  { slot, id, json, party = 0, bot = false }: Join,
): Writer => writer.u8(slot).uint(id).text(json).uint(party).u8(+bot);

export function readJoin(reader: Reader): Join {
  const join = { slot: reader.u8(), id: reader.uint(), json: reader.text() };
  const [party, bot] = [reader.uint(), reader.u8() > 0];
  return { ...join, ...(party > 0 && { party }), ...(bot && { bot }) };
}

export function encodeSnapshot(game: Game, moment: Moment): Bytes {
  const writer = new Writer().uint(moment.frame);
  for (const word of moment.checkpoint) writer.u32(word);
  if (moment.result === null) writer.u8(0);
  else writer.u8(1).text(moment.result);
  writer.list(moment.roster, ({ player, json, values }) => {
    writeJoin(writer, { ...player, json }).u8(presenceOf(player));
    writer.list(values, (value) => writer.int(value));
  });
  wholeStore(game.store).write(writer, moment.state);
  if (moment.history) {
    const history = new Writer();
    moment.history.write(history);
    writer.u8(HISTORY).blob(history.finish());
  }
  if (moment.beganInFormat1) writer.u8(BEGAN_IN_FORMAT_1).uint(0);
  if (moment.sleep) {
    const { sleptMs, untilMs } = moment.sleep;
    const sleep = new Writer().uint(sleptMs);
    writer.u8(SLEEP).blob((untilMs === undefined ? sleep : sleep.f64(untilMs)).finish());
  }
  return writer.finish();
}

export const snapshotFrame = (bytes: Uint8Array): number => new Reader(bytes).uint();

export function decodeSnapshot(game: Game, bytes: Uint8Array): Moment {
  const reader = new Reader(bytes);
  const moment: Moment = {
    frame: reader.uint(),
    checkpoint: [reader.u32(), reader.u32(), reader.u32(), reader.u32()],
    result: reader.u8() ? reader.text() : null,
    roster: reader.list(() =>
      withPresence(
        game,
        createMember(game, readJoin(reader)),
        reader.u8(),
        reader.list(() => reader.int()),
      ),
    ),
    state: game.store.read(reader),
  };
  while (reader.left) {
    const [tag, extension] = [reader.u8(), new Reader(reader.blob())];
    if (tag === HISTORY) moment.history = game.rewind?.readHistory(extension);
    if (tag === BEGAN_IN_FORMAT_1) moment.beganInFormat1 = true;
    if (tag === SLEEP) {
      moment.sleep = {
        sleptMs: extension.uint(),
        ...(extension.left && { untilMs: extension.f64() }),
      };
    }
  }
  return moment;
}
