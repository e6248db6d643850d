import type { JSX } from "preact";
import { LinkChoice, LinkDetails } from "./link-controls.tsx";
import type { Pane } from "./pane.ts";
import type { Session } from "./session.ts";
import { Timeline } from "./timeline.tsx";

const STALL_MS = 1000;
const CUT_MS = 3000;
/** The smallest window that a page is given. In a pane that is smaller, it is drawn to scale. */
const [MIN_WIDTH, MIN_HEIGHT] = [360, 480];

const scaler = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const scale = Math.min(1, contentRect.width / MIN_WIDTH, contentRect.height / MIN_HEIGHT);
    (target as HTMLElement).style.setProperty("--scale", `${scale || 1}`);
  }
});

function keepScaled(screen: HTMLElement | null): (() => void) | undefined {
  if (!screen) return undefined;
  scaler.observe(screen);
  return () => scaler.unobserve(screen);
}

export function PaneCard({ pane, session }: { pane: Pane; session: Session }): JSX.Element {
  const { title, status, error, room, rttMs } = pane;
  const isApart = session.panes.some((other) => other.room && other.room.roomId !== room?.roomId);
  const pastFrame = session.pastFrameIn(pane);
  const disturb = (name: "stall" | "cut", forMs: number): JSX.Element => (
    <button
      type="button"
      disabled={status !== "connected"}
      title={`${name === "stall" ? "Hold every message" : "Close the socket, and refuse new ones,"} for ${forMs / 1000} s`}
      onClick={() => pane.run({ name, forMs }).catch(() => {})}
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
        <div>
          <LinkChoice pane={pane} session={session} />
          {disturb("stall", STALL_MS)}
          {disturb("cut", CUT_MS)}
          <button type="button" onClick={() => session.reload(pane)}>
            Reload
          </button>
          <button type="button" onClick={() => session.remove(pane)}>
            Remove
          </button>
        </div>
      </header>
      <LinkDetails pane={pane} session={session} />
      <div class="screen" ref={keepScaled}>
        <iframe
          key={pane.loads}
          title={title}
          src={pane.url}
          allow="autoplay; clipboard-write; fullscreen; gamepad"
          ref={pane.attach}
        />
        <div class="labels">
          {room && isApart && <p class="room">room {room.roomId}</p>}
          {pastFrame !== undefined && <p class="past">frame {pastFrame}</p>}
          {error && <p class="error">{error}</p>}
        </div>
      </div>
      <Timeline pane={pane} />
    </section>
  );
}
