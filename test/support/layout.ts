// What a page's layout must do for a player.

export const boxOf = (page, selector) =>
  page.$eval(selector, (it) => it.getBoundingClientRect().toJSON());

/** Whether the two have area in common. Both must be on show. */
export async function overlap(page, one, other) {
  const [a, b] = [await boxOf(page, one), await boxOf(page, other)];
  if (!(a.height && b.height)) throw new Error(`${one} or ${other} is not on show.`);
  const shared = (from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]) >= 1;
  return shared("left", "right") && shared("top", "bottom");
}

/** The controls on show that are too small for a thumb, or off the screen's side. */
export const hardToTap = (page) =>
  page.$$eval("a, button, select, input:not([type=checkbox], aside *), nav label", (all) =>
    all
      .filter((it) => it.checkVisibility({ visibilityProperty: true }))
      .filter((it) => {
        const { left, right, width, height } = it.getBoundingClientRect();
        return Math.min(width, height) < 44 || left < 0 || right > innerWidth;
      })
      .map((it) => it.id || it.textContent),
  );
