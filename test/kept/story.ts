// What those who store a room and those who open it, years apart, agree on.
const CENTURY_MS = 100 * 365 * 24 * 3_600_000;

export const OPTIONS = {
  authorizeAdmin: () => true,
  graceMs: CENTURY_MS,
  roomTtlMs: CENTURY_MS,
  queues: { all: {} },
};
export const ROOM_ID = "café 🚀";
export const FIRST_GIFT = { name: "gift", data: 500, key: "first" };
