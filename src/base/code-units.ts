/** Far below any engine's limit on a call's arguments. */
const UNITS_PER_CALL = 4096;

/**
 * A string of `count` UTF-16 units, which may be halves of surrogate pairs. Adding them one at a
 * time would leave a chain of 32 bytes for each.
 */
export function stringOfUnits(count: number, nextUnit: () => number): string {
  let text = "";
  while (text.length < count) {
    const units: number[] = [];
    for (let left = Math.min(count - text.length, UNITS_PER_CALL); left > 0; left--) {
      units.push(nextUnit());
    }
    text += String.fromCharCode(...units);
  }
  return text;
}
