import { simulate, syncTest } from "rollroom/testing";
import { expect, test } from "vitest";
import game from "../../examples/physics/game.ts";
import { seated } from "../support/play.ts";

async function play(script) {
  expect((await simulate(game, { script })).problems).toEqual([]);
}

const runnerOf = ({ room }) => room.confirmed.state.runners.get(room.playerId);
const heightOf = (player) => player.room.confirmed.state.physics.poses.get(runnerOf(player).body).y;

test("Crateball passes the sync test", async () => {
  expect((await syncTest(game, { frames: 150 })).failure).toBeNull();
});

test("a runner lands, jumps and lands again, and a second player takes the bot's place", () =>
  play((world) => {
    const player = seated(world);
    const ids = () => [...player.room.confirmed.state.runners.keys()];
    expect([runnerOf(player).grounded, ids()]).toEqual([true, [1, -2]]);
    player.room.setInput({ jump: true });
    world.run(350);
    expect(heightOf(player)).toBeGreaterThan(3);
    expect(runnerOf(player).grounded).toBe(false);
    seated(world);
    expect([runnerOf(player).grounded, ids()]).toEqual([true, [1, 2]]);
    expect(heightOf(player)).toBeCloseTo(0.65, 1);
  }));

test("the bot scores against a player who stands still, and the crates are stacked again", () =>
  play((world) => {
    const { room } = seated(world);
    const goals = [];
    room.onEffect("scored", { play: ({ team }) => goals.push(team) });
    for (let i = 0; i < 600 && !goals.length; i++) world.run(100);
    expect(room.confirmed.state.score[goals[0]]).toBe(1);
    world.run(2600);
    const { crates, goal } = room.confirmed.state;
    expect([goal, [...crates.values()]]).toEqual([null, Array(21).fill(0)]);
  }));
