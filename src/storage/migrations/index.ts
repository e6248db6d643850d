// The only folder that knows what earlier releases stored. Each thing is migrated as it is read, by
// the version that it carries, and nothing is rewritten for it: a room may hold several formats.
import type { Reader } from "../../base/bytes.ts";
import { readStoredFrame, type StoredFrame } from "../frames.ts";
import { documentOfFormat1, frameOfFormat1, snapshotOfFormat1 } from "./format-1.ts";

/** `kind` is a document's name up to its colon. It may throw on a document that is damaged. */
export const migrateDocument = (format: number, kind: string, document: unknown): unknown =>
  format === 1 ? documentOfFormat1(kind, document) : document;

export const migrateReplaySnapshot = (format: number, bytes: Uint8Array): Uint8Array =>
  format === 1 ? snapshotOfFormat1(bytes) : bytes;

export const readReplayFrame = (format: number, reader: Reader): StoredFrame =>
  format === 1 ? frameOfFormat1(reader) : readStoredFrame(reader);

/**
 * The SQL that readies a data folder's tables for today's schema, which adds those that are missing.
 * Version 1 had only `rooms` and `rows`, and version 2 kept its open batches in storage format 1.
 */
export const migrateTables = (version: number): string =>
  version === 2 ? "ALTER TABLE open_batches ADD COLUMN format INTEGER NOT NULL DEFAULT 1;" : "";

/** Whether the tables have rooms, and no index of their users yet. */
export const lacksSeatedUsers = (version: number): boolean => version === 1 || version === 2;

/** As `migrateTables`, for one row of a file that is too damaged to be altered. */
export const migrateTableRow = <T extends object>(table: string, row: T): T =>
  table === "open_batches" && !("format" in row) ? { ...row, format: 1 } : row;
