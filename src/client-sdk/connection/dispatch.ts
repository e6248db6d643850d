import { BEAT } from "../../protocol/beat.ts";
import {
  ASLEEP,
  CLOCK,
  type Downstream,
  EARLY,
  ERROR,
  FRAMES,
  HINT,
  PONG,
  RECEIPTS,
  WELCOME,
  type Welcome,
} from "../../protocol/downstream.ts";
import type { ClientSleep } from "../clock/sleep.ts";
import type { LoopParts } from "../loop.ts";
import type { WelcomeWithPayload } from "../mode.ts";
import type { ChatClient } from "./chat.ts";
import type { hintFilter } from "./hints.ts";
import type { Receiver } from "./receiver.ts";

/** The parts of a client that the room's messages are for. */
export interface Recipients extends LoopParts {
  readonly sleep: ClientSleep;
  readonly chat: ChatClient;
  readonly hint: ReturnType<typeof hintFilter>;
  /** Adds the payload, if the client holds it. @throws `room_deleted` */
  welcomed(welcome: Welcome): WelcomeWithPayload;
  /** The stream has moved on, so the client may have caught up, or the match ended. */
  progressed(receiver: Receiver, nowMs: number): void;
  /** False once the client has let go of its socket. */
  isReceiving(): boolean;
}

/** Hands one message from the room to the part that it is for. @throws the room's error */
export function dispatch(
  client: Recipients,
  receiver: Receiver,
  message: Downstream,
  nowMs: number,
): void {
  const { mode, clock, connection, scheduler, sleep, chat } = client;
  switch (message.type) {
    case ERROR:
      throw message.error;
    case WELCOME:
      receiver.welcomed(client.welcomed(message.welcome));
      break;
    case FRAMES:
      connection.endRest();
      if (message.pong) receiver.pong(message.pong, nowMs);
      for (const answer of message.answers) scheduler.answered(answer, clock.lead);
      for (const frame of message.frames) {
        // A listener may have left.
        if (!client.isReceiving()) return;
        receiver.frame(frame, nowMs);
        client.progressed(receiver, nowMs);
      }
      for (const input of message.early) mode.early?.(input, clock.screenPosition(nowMs));
      return;
    case EARLY:
      for (const input of message.early) mode.early?.(input, clock.screenPosition(nowMs));
      return;
    case PONG:
      receiver.pong(message.pong, nowMs);
      return;
    case CLOCK:
      clock.sharedLeadMs = message.leadMs;
      scheduler.delayFrames = message.delayFrames;
      return;
    case ASLEEP:
      if (receiver.live) sleep.told(message.timeMs, nowMs);
      return;
    case BEAT:
      return;
    case RECEIPTS:
      scheduler.requests.received(message.receipts);
      return;
    case HINT:
      if (message.hint) client.hint(message.hint, clock.position(nowMs));
      if (message.line) chat.received(message.line);
      if (message.answer) chat.answered(message.answer);
      return;
    default:
      receiver.chunk(message.type, message.chunk, !message.chunksLeft, nowMs);
  }
  client.progressed(receiver, nowMs);
}
