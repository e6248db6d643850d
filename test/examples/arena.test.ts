import { links, simulate } from "rollroom/testing";
import { describe, expect, test } from "vitest";
import game from "../../examples/arena/game.ts";
import { distance, HEIGHT, PILLARS, WIDTH } from "../../examples/arena/rules/field.ts";
import { absentFrom } from "../../examples/arena/rules/gathering.ts";
import { FULL_HEALTH } from "../../examples/arena/rules/ships.ts";
import { SEVEN_BOTS, watchShotIds } from "../support/arena-shots.ts";
import { runUntil } from "../support/play.ts";

const NO_BOTS = { bots: [] };

async function play(options) {
  const result = await simulate(game, options);
  expect(result.problems).toEqual([]);
  return result;
}

const shipsIn = ({ room }) => [...room.confirmed.state.ships.values()];
const shipOf = ({ room }) => room.confirmed.state.ships.get(room.playerId);
const namesIn = (player) => shipsIn(player).map((ship) => ship.name);

function join(world, options = {}) {
  const player = world.join({ play: false, ...options });
  while (!player.joined) world.run(50);
  return player;
}

/** Collects an effect's data, by what became of it. */
function record({ room }, name) {
  const heard = { played: [], confirmed: [], cancelled: [] };
  room.onEffect(name, {
    play: (data, { frame }) => heard.played.push({ ...data, ahead: frame - room.confirmed.frame }),
    confirm: (_, data) => heard.confirmed.push(data),
    cancel: (_, data) => heard.cancelled.push(data),
  });
  return heard;
}

function flyTo(world, player, { x, y }) {
  for (let tries = 0; tries < 600 && distance(shipOf(player), { x, y }) > 6; tries++) {
    player.room.setInput({ x: (x - shipOf(player).x) / 80, y: (y - shipOf(player).y) / 80 });
    world.run(17);
  }
  player.room.setInput({ x: 0, y: 0 });
  world.run(500);
}

/** Two players in the clear lane along the top, the first aiming at the second. */
function duel(world) {
  const [left, right] = [join(world), join(world)];
  for (const player of [left, right]) flyTo(world, player, { x: shipOf(player).x, y: 70 });
  flyTo(world, left, { x: 400, y: 70 });
  flyTo(world, right, { x: 800, y: 70 });
  return [left, right];
}

function tap(world, { room }) {
  room.setInput({ fire: true });
  room.setInput({ fire: false });
  world.run(50);
}

describe("a fight", () => {
  test("enough hits wreck a ship, score a point, and it comes back whole", () =>
    play({
      payload: NO_BOTS,
      script(world) {
        const [left, right] = duel(world);
        const wrecks = record(right, "wrecked");
        for (let health = FULL_HEALTH - 1; health >= 0; health--) {
          tap(world, left);
          world.run(900);
          expect(shipOf(right).health).toBe(health);
        }
        expect(wrecks.confirmed).toMatchObject([{ ship: 2, by: 1 }]);
        expect([shipOf(left).score, shipOf(right).score]).toEqual([1, 0]);
        world.run(2000);
        expect(shipOf(right)).toMatchObject({ health: FULL_HEALTH, stance: { state: "arriving" } });
      },
    }));

  test("a dash sends a shot back, and cannot be repeated at once", () =>
    play({
      payload: NO_BOTS,
      script(world) {
        const [left, right] = duel(world);
        const changes = record(right, "stance");
        tap(world, left);
        while (distance(right.room.predicted.state.shots[0], shipOf(right)) > 150) world.run(17);
        right.room.setInput({ aim: Math.PI, dash: true });
        world.run(500);
        right.room.setInput({ dash: true });
        world.run(500);
        expect([shipOf(left).health, shipOf(right).health]).toEqual([FULL_HEALTH - 1, FULL_HEALTH]);
        expect(changes.confirmed.map(({ to }) => to)).toEqual(["dashing", "flying"]);
      },
    }));

  test("a player whose connection is down cannot be shot", () =>
    play({
      payload: NO_BOTS,
      script(world) {
        const [left, right] = duel(world);
        right.cut(6000);
        world.run(2500);
        left.room.setInput({ fire: true });
        world.run(2000);
        expect(shipsIn(left)[1]).toMatchObject({ away: true, health: FULL_HEALTH });
      },
    }));

  test("a pickup changes the gun until its ammo runs out", () =>
    play({
      payload: NO_BOTS,
      script(world) {
        const player = join(world);
        const spread = () => player.room.confirmed.state.pickups.find((p) => p.prize === "spread");
        for (let tries = 0; tries < 100 && shipOf(player).gun !== "spread"; tries++) {
          if (spread()) flyTo(world, player, spread());
          else world.run(1000);
        }
        const { ammo } = shipOf(player);
        const fired = record(player, "fired");
        player.room.setInput({ fire: true });
        world.run(6000);
        expect(fired.confirmed.findIndex(({ gun }) => gun !== "spread")).toBe(ammo);
        expect(shipOf(player).shotsFired).toBe(fired.confirmed.length + 2 * ammo);
      },
    }));
});

describe("bots", () => {
  test("one visitor gets endless rounds, and a victory is shown only once it is certain", () =>
    play({
      link: links.farAway,
      script(world) {
        const player = join(world);
        const victories = record(player, "victory");
        world.run(150_000);
        expect(victories.confirmed.length).toBeGreaterThanOrEqual(2);
        expect(victories.played.filter(({ ahead }) => ahead > 0)).toEqual([]);
        const wins = shipsIn(player).reduce((sum, ship) => sum + ship.wins, 0);
        expect(wins).toBe(victories.confirmed.length);
        expect(player.room.status).toBe("connected");
      },
    }));

  test("they give way to players and come back, and no two ships share a colour", () =>
    play({
      payload: { bots: Array.from({ length: 7 }, () => ({})) },
      script(world) {
        const players = [];
        while (players.length < 8) {
          players.push(join(world));
          expect(new Set(shipsIn(players[0]).map((ship) => ship.color)).size).toBe(8);
          expect(shipsIn(players.at(-1)).filter(({ id }) => id > 0)).toHaveLength(players.length);
        }
        players[3].room.leave();
        world.run(500);
        expect(namesIn(players[0])).toContain("Bot 1");
        expect(namesIn(players[0])).not.toContain("Pilot 4");
      },
    }));

  test("one that comes back gives no shot the id of one that it left in the air", () =>
    play({
      payload: { bots: SEVEN_BOTS },
      script(world) {
        const stayer = join(world);
        const watch = watchShotIds(stayer.room);
        for (let visits = 0; visits < 40; visits++) {
          const visitor = join(world);
          visitor.room.leave();
          world.run(200);
        }
        expect(watch.shared).toEqual([]);
        expect(watch.chances).toBeGreaterThan(3);
      },
    }));

  test("the payload gives them their temperament", () =>
    play({
      payload: {
        bots: [
          { name: "Ace", aggression: 1, accuracy: 1 },
          { name: "Dove", aggression: 0, accuracy: 0 },
        ],
      },
      script(world) {
        const player = join(world);
        const wrecks = record(player, "wrecked");
        world.run(90_000);
        const [ace, dove] = ["Ace", "Dove"].map((name) => {
          const { id } = shipsIn(player).find((ship) => ship.name === name);
          return wrecks.confirmed.filter(({ by }) => by === id).length;
        });
        expect(ace).toBeGreaterThan(3 * dove + 3);
      },
    }));

  test.each([
    [{ bots: [{ accuracy: 2 }] }, "bots[0].accuracy must be a number from 0 to 1"],
    [{ bots: [{ agression: 1 }] }, 'no field "agression"'],
    [{ bots: Array(8).fill({}) }, "a list of up to 7"],
    [{ expected: ["Ada"] }, "expected needs readyUp"],
    [{ readyUp: true, expected: "Ada" }, "expected must be a list of up to 8 names"],
    ["fierce", "must be an object"],
  ])("the payload %j is refused", async (payload, message) => {
    await expect(simulate(game, { payload })).rejects.toMatchObject({
      code: "bad_payload",
      message: expect.stringContaining(message),
    });
  });
});

describe("friends who gather", () => {
  const FRIENDS = { ...NO_BOTS, rounds: 2, roundSeconds: 1, readyUp: true };
  const phaseOf = ({ room }) => room.confirmed.state.round.state;
  const absentOn = ({ room }) => absentFrom(room.confirmed.state);

  test("the match waits until all are ready and connected, closes for its last round, and ends", () =>
    play({
      payload: FRIENDS,
      script(world) {
        const [first, second, third] = [join(world), join(world), join(world)];
        for (const { room } of [first, second]) room.send("ready", true);
        world.run(1500);
        expect([phaseOf(first), world.status().listing.open]).toEqual(["gathering", true]);
        third.cut(5000);
        world.run(4500);
        expect([phaseOf(first), absentOn(first)]).toEqual(["gathering", ["Pilot 3"]]);
        runUntil(world, () => third.room.status === "connected");
        third.room.send("ready", true);
        runUntil(world, () => phaseOf(first) === "playing");
        runUntil(world, () => !world.status().listing.open);
        expect(world.status().listing).toMatchObject({ round: 2, rounds: 2 });
        runUntil(world, () => world.status().status === "ended");
        expect(world.status().result).toEqual({ winner: null });
        const { state } = first.room.confirmed;
        expect(game.rematchPayload(state, { payload: FRIENDS }).expected).toEqual(namesIn(first));
        expect(game.rematchPayload(state, { payload: { rounds: 3 } })).toBeUndefined();
      },
    }));

  test("a rematch waits for each player of the last match, for as long as it holds their seats", () =>
    play({
      payload: { ...FRIENDS, expected: ["Ada", "Bo", "Bo"] },
      script(world) {
        const players = ["Ada", "Bo", "Newcomer"].map((name) => join(world, { data: { name } }));
        for (const { room } of players) room.send("ready", true);
        world.run(58_000);
        expect([phaseOf(players[0]), absentOn(players[0])]).toEqual(["gathering", ["Bo"]]);
        world.run(2500);
        expect(phaseOf(players[0])).toBe("playing");
      },
    }));

  test("those who are here can start without the absent, once they are all ready", () =>
    play({
      payload: { ...FRIENDS, expected: ["Cy"] },
      script(world) {
        const [ada, bo] = [join(world), join(world)];
        const phases = [ada, bo].map(({ room }) => {
          room.send("ready", true);
          world.run(200);
          room.send("start", null);
          world.run(200);
          return phaseOf(ada);
        });
        expect([phases, absentOn(ada)]).toEqual([["gathering", "playing"], []]);
      },
    }));
});

test("names are tidied, and a rename reaches everyone", () =>
  play({
    payload: NO_BOTS,
    script(world) {
      const ada = join(world, { data: { name: "  Ada\n\u202eLovelace of London " } });
      const other = join(world);
      expect(namesIn(other)).toEqual(["Ada Lovelace o", "Pilot 2"]);
      for (const blank of ["  ", "\u200b\u200d", "\u3164 \u2800"]) {
        expect(() => other.room.send("rename", blank)).toThrow("must not be empty");
      }
      other.room.send("rename", "🚀".repeat(20));
      world.run(300);
      expect(namesIn(ada)[1]).toBe("🚀".repeat(14));
    },
  }));

test("nothing that a player does changes which pickups appear", async () => {
  const pickupsWhen = async (options) => {
    const seen = new Map();
    await play({
      script(world) {
        const player = join(world, options);
        player.room.on("confirmed", ({ state }) => {
          for (const { id, x, y, prize } of state.pickups) seen.set(id, { x, y, prize });
        });
        player.room.onEffect("collected", {
          confirm: (_, { pickup, x, y, prize }) => seen.set(pickup, { x, y, prize }),
        });
        world.run(31_000);
      },
    });
    return seen;
  };
  const idle = await pickupsWhen({});
  expect(idle.size).toBe(10);
  expect(await pickupsWhen({ play: undefined })).toEqual(idle);
});

test.each([1, 2])(
  "eight players stay in sync and in bounds through faults, seed %i",
  async (seed) => {
    const outside = [];
    let best = 0;
    const { players } = await play({
      seed,
      link: links.wifi,
      faults: true,
      durationMs: 20_000,
      players: Array.from({ length: 8 }, (_, i) => ({
        joinAfterMs: 600 * i,
        playHz: 3,
        play(room, random) {
          const [x, y, aim] = [random.int(-1, 1), random.int(-1, 1), 7 * random.next()];
          room.setInput({ x, y, aim, fire: true, dash: random.next() < 0.2 });
          expect(room.view().ships.size).toBeLessThanOrEqual(8);
          for (const ship of room.confirmed.state.ships.values()) {
            const onField = ship.x > 0 && ship.x < WIDTH && ship.y > 0 && ship.y < HEIGHT;
            const inPillar = PILLARS.some((pillar) => distance(pillar, ship) < pillar.radius);
            if (!onField || inPillar) outside.push({ ...ship });
            best = Math.max(best, ship.score);
          }
        },
      })),
    });
    expect(outside).toEqual([]);
    expect(best).toBeGreaterThan(0);
    expect(players[0].stats.rollbacks).toBeGreaterThan(0);
  },
);

test("a mouse and a stick that never rest send few inputs, and each shot has a fresh aim", () =>
  play({
    payload: NO_BOTS,
    script(world) {
      const player = join(world);
      let aim = 0;
      const errors = [];
      player.room.onEffect("fired", {
        play() {
          const gap = player.room.predicted.state.ships.get(1).aim - aim;
          errors.push(Math.abs(Math.atan2(Math.sin(gap), Math.cos(gap))));
        },
      });
      const seconds = 20;
      for (let draw = 0; draw < 60 * seconds; draw++) {
        const tremor = 0.25 + 0.02 * Math.sin(draw);
        aim = draw / 30;
        player.room.setInput({ aim, x: tremor, fire: draw >= 100 });
        world.run(1000 / 60);
      }
      expect(player.stats.inputs / seconds).toBeLessThan(4.5);
      expect(errors.length).toBeGreaterThan(50);
      // The mouse turns by 1/30 a frame, so this is an aim that is one frame old, and rounded.
      expect(Math.max(...errors)).toBeLessThanOrEqual(1 / 30 + Math.PI / 128);
    },
  }));

test.each([true, false])(
  "a match can be paused for an hour if it is among friends: %s",
  (readyUp) =>
    play({
      payload: { rounds: 3, readyUp },
      link: links.wifi,
      script(world) {
        const [ada, bob] = [join(world, { data: { name: "Ada" } }), join(world)];
        for (const { room } of [ada, bob]) room.send("ready", true);
        world.run(3000);
        ada.room.send("pause", true);
        world.run(1000);
        expect(bob.room.view().pausedBy).toBe(readyUp ? "Ada" : undefined);
        if (!readyUp) return;
        const placesOf = () => shipsIn(bob).map(({ id, x, y }) => [id, x, y]);
        const [places, { frame }] = [placesOf(), world.status()];
        ada.closeTab();
        world.run(3_600_000);
        expect([placesOf(), shipsIn(bob).find(({ id }) => id === 1).away]).toEqual([places, true]);
        expect(world.status().frame).toBe(frame + 1);
        bob.room.send("pause", false);
        world.run(1000);
        expect(placesOf()).not.toEqual(places);
      },
    }),
);
