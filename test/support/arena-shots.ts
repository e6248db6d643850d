/** So many that the last, which gives way to a second player, comes back with a rival in range. */
export const SEVEN_BOTS = Array.from({ length: 7 }, () => ({ aggression: 1 }));

/**
 * Collects the ids that two shots in the air have `shared`. `chances` counts the times that the seventh
 * bot fired while its first shot from before it gave way was still in the air. It runs in a page too.
 */
export function watchShotIds(room) {
  const watch = { shared: [], chances: 0 };
  let firstShot;
  let before;
  room.on("confirmed", ({ state: { ships, shots } }) => {
    const ids = shots.map(({ id }) => id);
    watch.shared.push(...ids.filter((id, i) => ids.indexOf(id) !== i));
    const reloadedAt = ships.get(-7)?.reloadedAt;
    if (before === 0 && reloadedAt) {
      if (shots.some(({ vx, vy }) => vx === firstShot?.vx && vy === firstShot.vy)) watch.chances++;
      firstShot = { ...shots.findLast(({ owner }) => owner === -7) };
    }
    before = reloadedAt;
  });
  return watch;
}
