import { Thrift } from "../examples/arena/page/thrift.ts";
import type { Hands } from "./recording.ts";

/** Flies an arena ship as its page would, which sends less than the hands do. Call it every frame. */
export function pilotOf(room: ConstructorParameters<typeof Thrift>[0]): (hands: Hands) => void {
  const thrift = new Thrift(room);
  let firing = false;
  return ({ forward, strafe, heading, fire }) => {
    // Like the controls, it names the trigger only when that changes.
    thrift.setInput({ x: strafe, y: -forward, aim: heading, ...(fire !== firing && { fire }) });
    firing = fire;
    thrift.update();
  };
}
