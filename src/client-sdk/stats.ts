import type { LoopParts } from "./loop.ts";
import type { Stats } from "./types.ts";

/** Gathers the figures that a client's parts keep. */
export function statsOf(parts: LoopParts, predictedFrame: number, reconnects: number): Stats {
  const { simulation, prediction, desyncs, rollbackFrames } = parts.mode;
  const { rttMs, bytesSent, bytesReceived } = parts.connection;
  const { inputs, lateInputs, droppedInputs, delayFrames } = parts.scheduler;
  const { lead, frameMs, budget } = parts.clock;
  const predictionFrames = predictedFrame - simulation.frame;
  return {
    rttMs,
    leadFrames: parts.spectates ? 0 : (lead.ms - lead.bestMs + rttMs / 2) / frameMs,
    predictionFrames,
    rollbackFrames: rollbackFrames ?? predictionFrames,
    inputDelayFrames: delayFrames,
    budgetDelayFrames: budget.delayFrames,
    rollbacks: prediction.timeline.rollbacks,
    resimulatedFrames: prediction.timeline.resimulatedFrames,
    inputs,
    lateInputs,
    droppedInputs,
    desyncs,
    reconnects,
    bytesSent,
    bytesReceived,
    transport: "websocket",
    loss: null,
    ...parts.port.stats?.(),
  };
}
