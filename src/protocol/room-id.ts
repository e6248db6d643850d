import { fail } from "../base/error.ts";

/**
 * The one spelling of a room id: letter case, surrounding spaces and Unicode form do not matter.
 *
 * @throws `bad_room_id`
 */
export function normalizeRoomId(typed: unknown): string {
  // Down, up and down again folds the letters that have no single partner, such as ß and ς.
  const id =
    typeof typed === "string"
      ? typed.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().normalize()
      : "";
  const spaced = id.trim().replace(/\s+/g, " ");
  return /^(?!\.+$)[^\p{Cc}\p{Cs}/\\?#%]{1,64}$/u.test(spaced)
    ? spaced
    : fail(
        "bad_room_id",
        "A room id must be a string of 1 to 64 characters, not only dots, without / \\ ? # % or control characters.",
      );
}
