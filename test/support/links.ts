import { until } from "./processes.ts";

/**
 * Has an example make up a room, and opens its address without the last character. Returns what
 * `selector` then says, or "joined".
 */
export async function afterCuttingLink(page, url, selector) {
  await page.goto(url, { timeout: 0 });
  const address = await until(() => page.evaluate(() => location.search && location.href));
  await page.goto(address.slice(0, -1), { timeout: 0 });
  return until(() =>
    page.$eval(selector, (it) =>
      window.room ? "joined" : it.querySelector("a") && it.textContent,
    ),
  );
}
