import type { RoomCall } from "../../room/calls.ts";
import { Limiter } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Host, RoomIndex } from "../../server/host.ts";
import { ProcessDirectories } from "./directories.ts";
import { type Process, ProcessRooms } from "./rooms.ts";

/** A process as a host: all its rooms and queues live in it. */
export class ProcessHost implements Host<undefined> {
  readonly rooms: ProcessRooms;
  readonly directories: ProcessDirectories;
  readonly spend: Limiter["spend"];
  readonly index: RoomIndex;

  constructor(deployment: Deployment<undefined>, parts: Omit<Process, "spend" | "directories">) {
    const limiter = new Limiter(deployment.options);
    const call = <Call extends RoomCall>(id: string, it: Call) =>
      this.rooms.call(id, this.#unlessDraining(it) as Call);
    this.spend = limiter.spend;
    this.directories = new ProcessDirectories(deployment, { call }, limiter);
    const { spend, directories } = this;
    this.rooms = new ProcessRooms(deployment, { ...parts, spend, directories });
    this.index = {
      stored: (range) => parts.store.list(range),
      running: (range) => this.rooms.loaded.summaries(range),
    };
  }

  close(): void {
    this.directories.close();
    this.rooms.close();
  }

  /** The queues of a server that drains seat no one new, or its matches would never end. */
  #unlessDraining(call: RoomCall): RoomCall {
    const seats = call.name === "reserve" && !call.argument.create;
    if (!(seats && this.rooms.capacity.draining)) return call;
    return { name: "reserve", argument: { ...call.argument, reserve: [] } };
  }
}
