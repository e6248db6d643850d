/** Styles go through the CSSOM, which a Content Security Policy allows where markup is refused. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: Partial<CSSStyleDeclaration>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  // A game's page has rules for every `canvas` or `input`, which are not meant for these.
  Object.assign(made.style, { all: "revert", ...style });
  made.append(...children);
  return made;
}

/** A label on the left and a figure on the right. */
export const heading = (label: string, figure: HTMLElement): HTMLElement =>
  element("span", { display: "flex", justifyContent: "space-between" }, label, figure);
