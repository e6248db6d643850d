import type { JSX } from "preact";
import type { Bytes } from "../../base/bytes.ts";
import type { Session } from "./session.ts";

async function saveReplay(session: Session): Promise<void> {
  const bytes = await session.replay();
  if (!bytes) return;
  const href = URL.createObjectURL(new Blob([bytes as Bytes]));
  Object.assign(document.createElement("a"), {
    href,
    download: `${session.history?.room.roomId}.replay`,
  }).click();
  URL.revokeObjectURL(href);
}

export function HistoryBar({ session }: { session: Session }): JSX.Element {
  const { pastFrame, recording } = session;
  const { firstFrame, lastFrame } = recording;
  const isEmpty = lastFrame === 0;
  return (
    <nav aria-label="History">
      <button
        type="button"
        class="live"
        aria-pressed={pastFrame === undefined}
        onClick={() => session.show(undefined)}
      >
        Live
      </button>
      <button
        type="button"
        aria-label="A frame back"
        disabled={isEmpty}
        onClick={() => session.step(-1)}
      >
        ‹
      </button>
      <button
        type="button"
        aria-label="A frame on"
        disabled={pastFrame === undefined}
        onClick={() => session.step(1)}
      >
        ›
      </button>
      <input
        type="range"
        aria-label="Frame"
        disabled={isEmpty}
        min={firstFrame}
        max={lastFrame}
        value={pastFrame ?? lastFrame}
        onInput={({ currentTarget }) => session.show(currentTarget.valueAsNumber)}
      />
      <output>{pastFrame ?? lastFrame}</output>
      <button type="button" disabled={isEmpty} onClick={() => saveReplay(session)}>
        Save replay
      </button>
    </nav>
  );
}
