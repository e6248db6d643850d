import type { JSX } from "preact";
import { LinkControls } from "./link-controls.tsx";
import type { Pane } from "./pane.ts";
import type { Session } from "./session.ts";
import { Timeline } from "./timeline.tsx";

const STALL_MS = 1000;
const CUT_MS = 3000;

export function PaneCard({ pane, session }: { pane: Pane; session: Session }): JSX.Element {
  const { title, status, error, room, rttMs } = pane;
  const disturb = (name: "stall" | "cut", forMs: number): JSX.Element => (
    <button
      type="button"
      disabled={status !== "connected"}
      title={`${name === "stall" ? "Hold every message" : "Close the socket, and refuse new ones,"} for ${forMs / 1000} s`}
      onClick={() => pane.run({ name, forMs })}
    >
      {name === "stall" ? "Stall" : "Cut"}
    </button>
  );
  return (
    <section class="pane" aria-label={title} data-selected={pane === session.selected}>
      <header>
        <button type="button" class="title" onClick={() => session.select(pane)}>
          <i class="dot" data-status={status} />
          {title}
        </button>
        <span class="status">
          {status === "connected" ? `${Math.round(rttMs)} ms` : room ? status : "no room yet"}
        </span>
        <button type="button" onClick={() => session.reload(pane)}>
          Reload
        </button>
        <button type="button" onClick={() => session.remove(pane)}>
          Remove
        </button>
      </header>
      <div class="screen">
        <iframe
          key={pane.loads}
          title={title}
          src={pane.url}
          allow="autoplay; clipboard-write; fullscreen; gamepad"
          ref={pane.attach}
        />
        {error && <p class="error">{error}</p>}
        {session.pastFrame !== undefined && <p class="past">frame {session.pastFrame}</p>}
      </div>
      <Timeline pane={pane} />
      <LinkControls pane={pane} session={session}>
        {disturb("stall", STALL_MS)}
        {disturb("cut", CUT_MS)}
      </LinkControls>
    </section>
  );
}
