/** A map with tiles as LDtk saves them, whose JSON is just under this size. */
export function mapOf(bytes) {
  const tiles = [];
  for (let left = bytes - 12, i = 0; ; i++) {
    const t = (Math.imul(i >> 1, 0x9e3779b1) >>> 20) % 60;
    const px = [16 * (i % 300), 16 * Math.floor(i / 300)];
    const tile = { px, src: [16 * (t % 8), 16 * (t >> 3)], f: 0, t, d: [i], a: 1 };
    left -= JSON.stringify(tile).length + 1;
    if (left < 0) return { tiles };
    tiles.push(tile);
  }
}
