export const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** By the golden angle, so that players who join one after another look unlike. */
export const colorOf = (id: number, lightness = 62): string =>
  `hsl(${(id * 137.5) % 360} 80% ${lightness}%)`;

/** A row of a list: a player's name, then some text. A `bdi` keeps Arabic from turning the row around. */
export function rowOf(playerId: number, name: string, text: string): HTMLLIElement {
  const [row, who, what] = [
    document.createElement("li"),
    document.createElement("bdi"),
    document.createElement("bdi"),
  ];
  who.style.color = colorOf(playerId, 72);
  who.textContent = name;
  what.textContent = text;
  row.append(who, " ", what);
  return row;
}
