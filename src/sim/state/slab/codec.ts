// A slab as bytes: a list of its tables and singletons, each being
//
//   name, whether it is a table, rows in use
//   handles   byte count, 8 bytes for each slot ever used (none for a singleton)
//   columns   list of: name, type, the cells in use
//
// The names let a later version of a game read it: what is new starts empty or at 0, what is no
// longer declared is dropped, and a column of another type is converted as by assignment.
import { malformed, type Reader, type Writer } from "../../../base/bytes.ts";
import { fail } from "../../../base/error.ts";
import { MAX_SLAB_ROWS } from "../../limits.ts";
import { COLUMN_TYPES, type ColumnOf, type ColumnType } from "./schema.ts";
import { type Section, slotOf } from "./section.ts";

const bytesOf = ({ buffer, byteOffset }: ColumnOf, length: number): Uint8Array =>
  new Uint8Array(buffer, byteOffset, length);

export function writeSections(writer: Writer, sections: readonly Section[]): void {
  writer.list(sections, (section) => {
    const { name, isTable, columns } = section.layout;
    writer.text(name).u8(+isTable).uint(section.count);
    writer.blob(bytesOf(section.handles, 8 * section.slots)).uint(columns.length);
    columns.forEach(({ name, type }, i) => {
      writer.text(name).text(type);
      writer.raw(section.bytesOf(section.columns[i] as ColumnOf));
    });
  });
}

function readHandles(section: Section, count: number, bytes: Uint8Array): void {
  const { name, capacity } = section.layout;
  const slots = bytes.length / 8;
  if (slots % 1 || count > slots || section.slots) malformed("a table's rows do not add up");
  if (slots > capacity) {
    fail("bad_state", `The table "${name}" was saved with ${slots} rows. Raise its capacity.`);
  }
  const { handles, rows } = section;
  bytesOf(handles, bytes.length).set(bytes);
  // Every slot must turn up exactly once.
  rows.fill(slots, 0, slots);
  for (let row = 0; row < slots; row++) {
    const handle = handles[row] as number;
    const slot = slotOf(handle);
    if (!Number.isSafeInteger(handle) || handle < MAX_SLAB_ROWS || rows[slot] !== slots) {
      malformed("a bad handle");
    }
    rows[slot] = row;
  }
  section.resize(count, slots);
}

function readColumn(reader: Reader, count: number, section: Section | undefined): void {
  const name = reader.text();
  const type = reader.text();
  if (!Object.hasOwn(COLUMN_TYPES, type)) malformed("an unknown column type");
  const Type = COLUMN_TYPES[type as ColumnType];
  const bytes = reader.raw(count * Type.BYTES_PER_ELEMENT);
  const column = section?.columns[section.layout.columns.findIndex((it) => it.name === name)];
  if (!column) return;
  if (column.constructor === Type) bytesOf(column, bytes.length).set(bytes);
  else column.set(new Type(new Uint8Array(bytes).buffer));
}

/** `sections` must be those of a new slab. */
export function readSections(reader: Reader, sections: readonly Section[]): void {
  reader.list(() => {
    const name = reader.text();
    const isTable = reader.u8() > 0;
    const count = reader.uint();
    const handles = reader.blob();
    const section = sections.find(
      ({ layout }) => layout.name === name && layout.isTable === isTable,
    );
    if (!isTable && count !== 1) malformed("a singleton has one row");
    if (section && isTable) readHandles(section, count, handles);
    reader.list(() => readColumn(reader, count, section));
  });
}
