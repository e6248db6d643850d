import type { Readings } from "../../server/log/readings.ts";
import type { LoadedRooms } from "./loaded-rooms.ts";
import type { RoomStore } from "./store.ts";

/** docs/operating.md lists these for users. */
export function roomReadings(loaded: LoadedRooms, store: RoomStore): Readings {
  const { statuses, figures } = loaded;
  const players = statuses.flatMap((status) => status.players).filter((it) => it.connected);
  const spectators = statuses.reduce((sum, status) => sum + status.spectators, 0);
  return {
    rooms: ["Rooms that are running.", statuses.length],
    overloaded_rooms: [
      "Rooms that cannot keep time.",
      [...loaded.running].filter((it) => it.overloaded).length,
    ],
    stored_rooms: ["Rooms that exist, empty ones included.", store.size],
    stored_bytes: ["The space that stored rooms take.", store.bytes],
    memory_bytes: ["What open rooms hold of maxMemoryBytes, by an estimate.", loaded.heldBytes],
    players: ["Players who are connected.", players.length],
    spectators: ["Spectators who are connected. A relay counts as one.", spectators],
    inputs_total: ["Inputs received.", figures.inputs],
    late_inputs_total: ["Inputs that came after their frame.", figures.lateInputs],
    dropped_inputs_total: ["Inputs that came too late to be applied.", figures.droppedInputs],
    desyncs_total: ["Repairs that clients asked for.", figures.desyncs],
    snapshots_sent_total: ["Snapshots sent to clients.", figures.snapshotsSent],
    rows_written_total: ["Rows that rooms wrote or deleted.", figures.rowsWritten],
  };
}
