import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const proseOf = (path) => readFileSync(path, "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");

/** As GitHub makes them, with a number after a heading that is repeated. */
function anchorsOf(path) {
  const slugs = [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, i) => {
    const earlier = slugs.slice(0, i).filter((it) => it === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

/** Takes a path, with or without `#anchor`. */
export function exists(target) {
  const [path, anchor] = target.split("#");
  return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
}

/** Where a page's links and images lead, but for those to other sites. */
export const targetsOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) =>
    link.startsWith("#") ? page + link : join(dirname(page), link).replaceAll("\\", "/"),
  );

export const brokenLinks = (pages) =>
  pages.flatMap((page) =>
    targetsOf(page)
      .filter((target) => !exists(target))
      .map((target) => `${page}: ${target}`),
  );
