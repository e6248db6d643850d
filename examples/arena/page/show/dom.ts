export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as Found;
}

/** Strings go in as text, so a player's name can never become markup. */
export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** For every draw: the same text again would cost a layout, and be read aloud again. */
export function write(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Returns a function that shows a line in `element` for a while. */
export function flasher(element: HTMLElement, forMs: number): (...line: (Node | string)[]) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return (...line) => {
    element.replaceChildren(...line);
    element.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => element.toggleAttribute("hidden", true), forMs);
  };
}
