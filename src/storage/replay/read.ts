import { malformed, Reader } from "../../base/bytes.ts";
import { loadDigest } from "../../base/digest.ts";
import { fail } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import { anInteger, aString, check, optional, type Rule } from "../../base/validate.ts";
import { MAX_TICK_RATE } from "../../sim/limits.ts";
import type { StoredFrame } from "../frames.ts";
import { readReplayFrame } from "../migrations/index.ts";
import {
  END,
  FRAMES,
  FRAMES_PER_SECTION,
  HEADER,
  type ReplayHeader,
  SEGMENT,
  type SegmentLabel,
} from "./format.ts";
import { contentOf, damaged, labelOf, readSections, type Section, within } from "./sections.ts";

/** A replay file's bytes. */
export type ReplayBytes = Uint8Array | ArrayBuffer;

/** The frames of one section, still deflated. */
export interface Run {
  readonly after: number;
  readonly count: number;
  readonly hashBytes: number;
  readonly hashes: Uint8Array;
  readonly section: Section;
}

export interface Segment extends SegmentLabel {
  readonly section: Section;
  readonly runs: Run[];
  lastFrame: number;
}

/** The outline of a file whose checksums all hold. Snapshots and frames are inflated on demand. */
export interface ReplayFile {
  readonly header: ReplayHeader;
  /** At least one, in the order of their frames. */
  readonly segments: readonly [Segment, ...Segment[]];
  /** The file stops before its end marker. */
  readonly truncated: boolean;
}

/** The last moment that a `Date` can hold. */
const MAX_DATE_MS = 8.64e15;
const aTime: Rule = [
  "a time",
  (value) => typeof value === "number" && Math.abs(value) <= MAX_DATE_MS,
];

const json = (bytes: Uint8Array): unknown => fromJson(new TextDecoder().decode(bytes));

/** Unknown fields pass, so that later releases can add some. */
function having<T>(value: unknown, rules: Partial<Record<keyof T, Rule>>): T {
  for (const [key, rule] of Object.entries<Rule>(rules as Record<string, Rule>)) {
    check("bad_message", key, Object(value)[key], rule);
  }
  return value as T;
}

const readHeader = async (section: Section): Promise<ReplayHeader> =>
  having<ReplayHeader>(json(await contentOf(section)), {
    payload: aString,
    seed: optional(aString),
    roomId: optional(aString),
  });

function readSegment(section: Section, before: Segment | undefined): Segment {
  const label = having<SegmentLabel>(json(labelOf(section)), {
    tickRate: anInteger(1, MAX_TICK_RATE),
    epoch: anInteger(0),
    frame: anInteger(before?.lastFrame ?? 0),
    atMs: optional(aTime),
  });
  having<SegmentLabel["identity"]>(label.identity, {
    simulation: anInteger(0),
    name: aString,
    version: anInteger(0),
    fingerprint: aString,
  });
  return { ...label, section, runs: [], lastFrame: label.frame };
}

function addRun(section: Section, segment: Segment): void {
  const label = new Reader(labelOf(section));
  const [after, count, hashBytes] = [label.uint(), label.uint(), label.u8()];
  if (after !== segment.lastFrame) malformed(`frames after ${segment.lastFrame} are missing`);
  check("bad_message", "a count of frames", count, anInteger(1, FRAMES_PER_SECTION));
  check("bad_message", "a hash's length", hashBytes, anInteger(1, 4));
  segment.runs.push({ after, count, hashBytes, hashes: label.raw(label.left), section });
  segment.lastFrame += count;
}

/** @throws `bad_replay`, or `bad_option` if `source` is not bytes. */
export async function openReplay(source: ReplayBytes): Promise<ReplayFile> {
  check("bad_option", "The replay", source, [
    "a Uint8Array or an ArrayBuffer",
    (value) => ArrayBuffer.isView(value) || value instanceof ArrayBuffer,
  ]);
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  await loadDigest();
  let header: ReplayHeader | undefined;
  const segments: Segment[] = [];
  let truncated = true;
  let count = 0;
  for (const section of readSections(bytes)) {
    const { kind, at } = section;
    const last = segments.at(-1);
    await within(section, async () => {
      if (kind === HEADER && !header) header = await readHeader(section);
      else if (kind === SEGMENT && header) segments.push(readSegment(section, last));
      else if (kind === FRAMES && last) addRun(section, last);
      else if (kind === END) truncated = new Reader(labelOf(section)).uint() !== count;
      else if (kind % 2 === 0) malformed(`a section of kind ${kind} has no place here`);
    });
    if (kind === END) {
      if (truncated) damaged(at, "sections before this are missing");
      break;
    }
    count++;
  }
  const [first, ...rest] = segments;
  if (!(header && first)) {
    return fail("bad_replay", "The replay is truncated before its first frame. Fetch it again.");
  }
  return { header, segments: [first, ...rest], truncated };
}

/** Hashes come as short as they were kept. */
export const framesOf = ({ section, count, hashes, hashBytes }: Run): Promise<StoredFrame[]> =>
  within(section, async () => {
    const [reader, hashReader] = [new Reader(await contentOf(section)), new Reader(hashes)];
    const readHash = (): number => hashReader.raw(hashBytes).reduceRight((a, b) => 256 * a + b, 0);
    const frames = Array.from({ length: count }, () => ({
      hash: reader.u8() ? readHash() : null,
      record: readReplayFrame(section.format, reader).record,
    }));
    reader.end();
    hashReader.end();
    return frames;
  });
