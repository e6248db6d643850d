import { readdirSync, readFileSync } from "node:fs";

function licenceIn(folder) {
  const file = readdirSync(folder).find((name) => name.startsWith("LICENSE"));
  return readFileSync(`${folder}/${file}`, "utf8").trim();
}

/** A comment with Rollroom's licence, and those of the packages that a bundle holds. */
export function noticesOf(packages) {
  const notices = [
    `rollroom\n\n${licenceIn(".")}`,
    ...packages.map((name) => `${name}\n\n${licenceIn(`node_modules/${name}`)}`),
  ];
  return `/*! ${notices.join("\n\n---\n")}\n*/`;
}
