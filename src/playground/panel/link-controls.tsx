import type { JSX } from "preact";
import { links } from "../../testing/links/links.ts";
import type { LinkName, Pane } from "./pane.ts";
import type { Session } from "./session.ts";

const NAMES = [...Object.keys(links), "sliders", "trace"] as LinkName[];
const SLIDERS = [
  ["rttMs", "round trip", 600],
  ["jitterMs", "jitter", 100],
  ["stallMs", "stalls", 1500],
] as const;
const STALL_EVERY_MS = 5000;

interface Props {
  readonly pane: Pane;
  readonly session: Session;
}

export function LinkChoice({ pane, session }: Props): JSX.Element {
  const { linkName, link } = pane;
  // Sliders start from the link that was in use, and a trace leaves it until a file is chosen.
  const choose = (name: LinkName): void => {
    const sliders = { ...link, trace: undefined, stallEveryMs: STALL_EVERY_MS };
    session.setLink(
      pane,
      name,
      name === "trace" ? link : name === "sliders" ? sliders : links[name],
    );
  };
  return (
    <select
      aria-label="Link"
      value={linkName}
      onChange={({ currentTarget }) => choose(currentTarget.value as LinkName)}
    >
      {NAMES.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

/** The controls of a link that is not one of the named ones. */
export function LinkDetails({ pane, session }: Props): JSX.Element {
  const { linkName, link } = pane;
  return (
    <div class="link-details">
      {linkName === "trace" && (
        <input
          type="file"
          aria-label="Trace"
          onChange={({ currentTarget: { files } }) =>
            files?.[0] && session.useTrace(pane, files[0])
          }
        />
      )}
      {linkName === "sliders" && (
        <div class="sliders">
          {SLIDERS.map(([field, label, max]) => (
            <label key={field}>
              {label} {link[field] ?? 0} ms
              <input
                type="range"
                max={max}
                value={link[field] ?? 0}
                onInput={({ currentTarget }) =>
                  session.setLink(pane, "sliders", {
                    ...link,
                    [field]: currentTarget.valueAsNumber,
                  })
                }
              />
            </label>
          ))}
        </div>
      )}
    </div>
  );
}
