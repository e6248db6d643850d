import type { Row, Table } from "./table.ts";

export const isTable = (collection: object): collection is Table =>
  typeof (collection as Partial<Table>).handleAt === "function";

const cursors = /* @__PURE__ */ new WeakMap<Table, (index: number) => Readonly<Row>>();

/** Reads a table's rows by index through one object, which is each row until the next is asked for. */
export function rowCursorOf(table: Table): (index: number) => Readonly<Row> {
  let rowAt = cursors.get(table);
  if (!rowAt) {
    let at = 0;
    const row = { handle: 0 };
    for (const [name, cells] of Object.entries(table.columns)) {
      Object.defineProperty(row, name, { enumerable: true, get: () => cells[at] });
    }
    rowAt = (index) => {
      at = index;
      row.handle = table.handleAt(index);
      return row as Row;
    };
    cursors.set(table, rowAt);
  }
  return rowAt;
}
