/** A room's counters since it was last loaded. */
export interface RoomFigures {
  inputs: number;
  lateInputs: number;
  droppedInputs: number;
  /** Snapshots that clients asked for because a hash differed. */
  desyncs: number;
  /** Times that the room took back frames which it had shown. Only in state mode, with a window. */
  rollbacks: number;
  snapshotsSent: number;
  bytesSent: number;
  bytesReceived: number;
  messagesReceived: number;
  rowsWritten: number;
}

export const noFigures = (): RoomFigures => ({
  inputs: 0,
  lateInputs: 0,
  droppedInputs: 0,
  desyncs: 0,
  rollbacks: 0,
  snapshotsSent: 0,
  bytesSent: 0,
  bytesReceived: 0,
  messagesReceived: 0,
  rowsWritten: 0,
});
