import type { JSX } from "preact";
import type { Desync } from "../../client-sdk/types.ts";
import type { TreeRow } from "../messages.ts";
import type { Session } from "./session.ts";

function DesyncCard({ desync, title }: { desync: Desync; title: string }): JSX.Element {
  const { frame, comparedFrame, differences } = desync;
  return (
    <div class="desync-card">
      <h3>
        {title} desynced on frame {frame}
      </h3>
      {comparedFrame === null && <p>The two states could not be compared.</p>}
      {differences.map(({ path, room, client }) => (
        <p key={path}>
          <code>{path}</code> is <code>{client}</code>, and <code>{room}</code> in the room
        </p>
      ))}
    </div>
  );
}

function Row({ row, session }: { row: TreeRow; session: Session }): JSX.Element {
  const { path, depth, name, values, differs, open } = row;
  return (
    <tr data-differs={differs}>
      <th scope="row" style={{ paddingLeft: `${0.5 + 0.9 * depth}em` }} title={name}>
        {open === undefined ? (
          <span>{name}</span>
        ) : (
          <button type="button" aria-expanded={open} onClick={() => session.toggle(path)}>
            {name}
          </button>
        )}
      </th>
      <td title={values[0]}>{values[0]}</td>
      <td title={values[1]}>{values[1]}</td>
    </tr>
  );
}

/** The selected pane's state, and every pane's desyncs. */
export function Inspector({ session }: { session: Session }): JSX.Element {
  const { selected, panes } = session;
  const tree = selected?.tree;
  return (
    <aside>
      <h2>{selected ? `${selected.title}'s state` : "State"}</h2>
      {panes.flatMap(({ desyncs, title }) =>
        desyncs.map((desync) => <DesyncCard key={desync} desync={desync} title={title} />),
      )}
      {tree ? (
        <table>
          <thead>
            <tr>
              <td />
              <th scope="col">{tree.titles[0]}</th>
              <th scope="col">{tree.titles[1]}</th>
            </tr>
          </thead>
          <tbody>
            {tree.rows.map((row) => (
              <Row key={row.path} row={row} session={session} />
            ))}
          </tbody>
        </table>
      ) : (
        <p class="empty">
          Click a page that is in a room. It gets the keys, and its state shows here.
        </p>
      )}
    </aside>
  );
}
