import type { JSX } from "preact";
import { HistoryBar } from "./history-bar.tsx";
import { Inspector } from "./inspector.tsx";
import { PaneCard } from "./pane-card.tsx";
import type { Session } from "./session.ts";

export function App({ session }: { session: Session }): JSX.Element {
  const { setup, panes, notice, isFull } = session;
  const roomId = session.selected?.room?.roomId ?? session.roomId;
  return (
    <>
      <header class="top">
        <h1>
          Rollroom <span>playground</span>
        </h1>
        <p class="where">
          {setup.page}
          {roomId && <b id="room">{roomId}</b>}
        </p>
        <label title="Sends every page to one room, whichever it asks for. Turn it off to try matchmaking.">
          <input
            type="checkbox"
            checked={session.together}
            onChange={({ currentTarget }) => {
              session.together = currentTarget.checked;
            }}
          />
          One room
        </label>
        <button type="button" class="primary" disabled={isFull} onClick={() => session.add(false)}>
          Add player
        </button>
        <button type="button" disabled={isFull} onClick={() => session.add(true)}>
          Add spectator
        </button>
        <button type="button" onClick={() => session.freshRoom()}>
          Fresh room
        </button>
      </header>
      {notice && (
        <p class="notice" role="alert">
          <span>{notice}</span>
          <button type="button" onClick={() => session.dismissNotice()}>
            Dismiss
          </button>
        </p>
      )}
      <main data-panes={panes.length}>
        {panes.map((pane) => (
          <PaneCard key={pane} pane={pane} session={session} />
        ))}
        {!panes.length && <p class="empty">No one is here. Add a player.</p>}
      </main>
      <Inspector session={session} />
      <HistoryBar session={session} />
    </>
  );
}
