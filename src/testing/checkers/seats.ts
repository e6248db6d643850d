import type { VirtualPlayer } from "../player.ts";
import { GOES_BACK, type MakeChecker } from "./checker.ts";

/** An id joins once and leaves once, a slot holds one player, and a player holds one seat. */
export const seats: MakeChecker = (world, report) => {
  let slots = new Map<number, number>();
  const everJoined = new Set<number>();
  const bots = new Set<number>();
  const givenUp = new Set<number>();
  const holders = new Map<number, VirtualPlayer>();
  /** For each frame with joins or leaves: who joined, and the slots before it. */
  const changes: { frame: number; joined: number[]; before: typeof slots }[] = [];
  let logsRead = 0;

  /** A crash alone must take back no join or leave, so only a room that says why may. */
  function followRoomBackTo(frame: number): void {
    const { logs } = world.server;
    const wentBack = logs.slice(logsRead).some(({ event }) => GOES_BACK.includes(event));
    logsRead = logs.length;
    if (!wentBack) return;
    const undone = changes.splice(changes.findLastIndex((change) => change.frame < frame) + 1);
    slots = undone[0]?.before ?? slots;
    for (const id of undone.flatMap(({ joined }) => joined)) everJoined.delete(id);
  }

  return {
    committed({ frame, record }) {
      followRoomBackTo(frame);
      if (record.joins.length || record.leaves.length) {
        changes.push({ frame, joined: record.joins.map(({ id }) => id), before: new Map(slots) });
      }
      for (const { slot } of [...record.inputs, ...record.commands]) {
        if (bots.has(slots.get(slot) as number))
          report(`A bot's input was sent on frame ${frame}.`);
      }
      for (const slot of record.leaves) {
        if (!slots.delete(slot)) report(`Slot ${slot} was left on frame ${frame}, and was empty.`);
      }
      for (const { slot, id, bot } of record.joins) {
        if (bot) bots.add(id);
        if (slots.has(slot)) report(`Slot ${slot} was joined on frame ${frame}, and was taken.`);
        if (everJoined.has(id)) report(`Player ${id} joined a second time on frame ${frame}.`);
        slots.set(slot, id);
        everJoined.add(id);
      }
    },
    started(player, client) {
      client.on("status", (status) => {
        const id = client.playerId;
        // Such a seat stays until its last inputs are played, and its user may have a new one by then.
        if (status === "closed" && !client.error && id !== null) givenUp.add(id);
        if (status !== "connected" || id === null) return;
        const before = holders.get(id) ?? player;
        // A user may move from device to device.
        const isSameAs = (other: VirtualPlayer): boolean =>
          other === player || (!!player.userId && player.userId === other.userId);
        if (!isSameAs(before)) report(`${player.name} got the seat of another.`);
        // On a slow link, a welcome can arrive after its seat has gone.
        if (everJoined.has(id) && ![...slots.values()].includes(id)) return;
        for (const [other, holder] of holders) {
          const stillSeated = [...slots.values()].includes(other) && !givenUp.has(other);
          const mustResume = player.resumes || !!player.userId;
          if (isSameAs(holder) && other !== id && stillSeated && mustResume)
            report(`${player.name} has two seats.`);
        }
        holders.set(id, player);
      });
    },
    finish() {
      const players = world.players.filter((player) => !player.spectates).length;
      const allResume = world.players.every((player) => player.resumes);
      const seated = [...slots.values()].filter((id) => !bots.has(id)).length;
      if (allResume && seated > players) report(`${seated} seats are taken by ${players} players.`);
    },
  };
};
