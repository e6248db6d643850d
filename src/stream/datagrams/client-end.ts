import { backoffMs } from "../../base/backoff.ts";
import { ASLEEP, FRAMES } from "../../protocol/downstream.ts";
import { typeOf } from "../../protocol/header.ts";
import { MAX_UNSENT_BYTES } from "../limits.ts";
import type { Connect } from "../transport.ts";
import { ChannelDriver } from "./driver.ts";
import { AWAKE_MESSAGES, INPUT_REPEAT_MS, REDIAL } from "./limits.ts";
import type { Clock, OpenSession } from "./session.ts";
import { decodeOffer, type Offer } from "./wire.ts";

/** Connects as `connect` does, and takes up the server's offer of datagrams if one comes. */
export const withDatagrams =
  (connect: Connect, dial: (offer: Offer) => OpenSession, clock: Clock): Connect =>
  (events) => {
    /** The newest, since the server makes another when it renews its certificate. */
    let offer: Offer | undefined;
    let failures = 0;
    let cancelRedial: (() => void) | undefined;
    /** Above 0 while the match sleeps, when a session's probes would be most of the traffic. */
    let framesToRedial = 0;
    const openSession = (): void => driver.attach(dial(offer as Offer));

    const driver = new ChannelDriver(clock, {
      repeatMs: INPUT_REPEAT_MS,
      maxHeldBytes: MAX_UNSENT_BYTES,
      sendOnSocket: (bytes) => socket.send(bytes),
      deliver(bytes) {
        const type = typeOf(bytes[0] ?? 0);
        if (type === ASLEEP) {
          framesToRedial = AWAKE_MESSAGES;
          cancelRedial?.();
          driver.channel.detach();
        } else if (type === FRAMES && framesToRedial && !--framesToRedial && offer) openSession();
        events.received(bytes);
      },
      detached(worked) {
        if (driver.closed || framesToRedial) return;
        if (worked) failures = 0;
        cancelRedial = clock.setTimer(openSession, backoffMs(REDIAL, 2 * failures++));
      },
    });
    function stop(): void {
      cancelRedial?.();
      driver.close();
    }
    const socket = connect({
      opened: events.opened,
      received(bytes) {
        const before = offer;
        const offered = decodeOffer(bytes);
        offer = offered ?? offer;
        if (!offered) driver.fromSocket(bytes);
        else if (!(before || driver.closed || framesToRedial)) openSession();
      },
      lost(error) {
        stop();
        events.lost(error);
      },
    });

    return {
      send: (bytes) => driver.send(bytes),
      close() {
        stop();
        socket.close();
      },
      get stats() {
        const { upgraded, loss } = driver.channel;
        return upgraded ? { transport: "webtransport" as const, loss } : undefined;
      },
    };
  };
