import { createSocket } from "node:dgram";
import { once } from "node:events";

/** Passes UDP to a port of this machine, late by `delayMs` each way, and loses a share `loss` of it. */
export async function startUdpProxy(targetPort, { loss = 0, delayMs = 0 } = {}) {
  const front = createSocket("udp4").bind(0, "127.0.0.1");
  await once(front, "listening");
  const backs = new Map();
  let closed = false;
  const close = () => {
    closed = true;
    for (const socket of [front, ...backs.values()]) socket.close();
  };
  const proxy = { port: front.address().port, loss, close };
  const pass = (socket, packet, port) => {
    if (Math.random() < proxy.loss) return;
    setTimeout(() => closed || socket.send(packet, port, "127.0.0.1", () => {}), delayMs);
  };
  front.on("message", (packet, { port }) => {
    if (!backs.has(port)) {
      const back = createSocket("udp4").bind(0, "127.0.0.1");
      backs.set(
        port,
        back.on("message", (answer) => pass(front, answer, port)),
      );
    }
    pass(backs.get(port), packet, targetPort);
  });
  return proxy;
}
