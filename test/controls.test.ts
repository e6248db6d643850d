import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import {
  axis,
  bindControls,
  choice,
  gamepad,
  key,
  pointer,
  touchStick,
} from "../src/page/controls/index.ts";
import { defineGame, input } from "../src/sim/index.ts";

const game = defineGame({
  name: "controls",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {
    x: input.axis(),
    aim: input.angle(),
    fire: input.button(),
    jump: input.press(),
    weapon: input.int(0, 2),
    zoom: input.delta(-9, 9),
  },
  setup: () => ({}),
  step() {},
});

const refusal = (text) =>
  expect.objectContaining({ code: "bad_option", message: expect.stringContaining(text) });

test("a server can import it and describe controls, and is told that it cannot bind them", () => {
  const bindings = { jump: [key("space"), gamepad().button("a")] };
  expect(() => bindControls(game, { setInput() {} }, bindings)).toThrow(refusal("browser page"));
});

describe("on a page", () => {
  let pads;
  let frames;
  let canvas;

  beforeEach(() => {
    pads = [];
    frames = new Set();
    canvas = Object.assign(new EventTarget(), {
      style: { touchAction: "pan-y" },
      getBoundingClientRect: () => ({ left: 100, top: 100, width: 200, height: 200 }),
    });
    vi.stubGlobal("window", new EventTarget());
    vi.stubGlobal("document", new EventTarget());
    vi.stubGlobal("Element", class {});
    vi.stubGlobal("navigator", { getGamepads: () => pads });
    vi.stubGlobal("requestAnimationFrame", (run) => frames.add(run) && run);
    vi.stubGlobal("cancelAnimationFrame", (run) => frames.delete(run));
  });
  afterEach(() => vi.unstubAllGlobals());

  function bind(bindings) {
    const room = { calls: [], input: {} };
    room.setInput = (changes) => room.calls.push(changes) && Object.assign(room.input, changes);
    room.count = (name) => room.calls.filter((call) => call[name]).length;
    room.unbind = bindControls(game, room, bindings);
    return room;
  }

  function fire(target, type, fields = {}) {
    const event = Object.assign(new Event(type, { cancelable: true }), fields);
    target.dispatchEvent(event);
    return event;
  }
  const down = (code, fields) => fire(window, "keydown", { code, ...fields });
  const up = (code, fields) => fire(window, "keyup", { code, ...fields });
  const mouseTo = (clientX, clientY) =>
    fire(window, "pointermove", { pointerId: 1, clientX, clientY });

  function nextFrame() {
    for (const run of [...frames]) if (frames.delete(run)) run();
  }

  const pad = (index, axes, ...pressed) => ({
    index,
    mapping: "standard",
    axes,
    buttons: Array.from({ length: 17 }, (_, i) => ({ pressed: pressed.includes(i) })),
  });

  test.each([
    ["w", "KeyW"],
    [" W ", "KeyW"],
    ["KEYW", "KeyW"],
    ["1", "Digit1"],
    [" ", "Space"],
    ["Up", "ArrowUp"],
    ["left", "ArrowLeft"],
    ["shift", "ShiftRight"],
    ["Ctrl", "ControlLeft"],
    ["Page Up", "PageUp"],
    ["ESC", "Escape"],
    ["[", "BracketLeft"],
    ["f5", "F5"],
  ])("the name %j is the key %s", (name, code) => {
    const room = bind({ fire: key(name) });
    down(code);
    expect(room.input).toEqual({ fire: true });
  });

  test("a button is held until the last of its keys comes up", () => {
    const room = bind({ fire: [key("a", "b"), key("c")] });
    for (const code of ["KeyA", "KeyB", "KeyC"]) down(code);
    up("KeyA");
    up("KeyC");
    expect(room.calls).toEqual([{ fire: true }]);
    up("KeyB");
    expect(room.calls).toEqual([{ fire: true }, { fire: false }]);
  });

  test("a press counts for each key that goes down, and not for repeats", () => {
    const room = bind({ jump: key("a", "b") });
    down("KeyA");
    expect(down("KeyA", { repeat: true }).defaultPrevented).toBe(true);
    down("KeyB");
    up("KeyB");
    down("KeyB");
    expect(room.count("jump")).toBe(3);
  });

  test("the browser keeps its shortcuts, unless the game uses the modifier", () => {
    const room = bind({ jump: key("r"), fire: key("alt") });
    expect(down("KeyR", { ctrlKey: true }).defaultPrevented).toBe(false);
    expect(down("KeyQ").defaultPrevented).toBe(false);
    expect(room.count("jump")).toBe(0);
    down("KeyR", { altKey: true });
    expect(room.count("jump")).toBe(1);
  });

  test("a key that came up unreported under Command does not stick", () => {
    const room = bind({ fire: key("a") });
    down("KeyA");
    up("MetaLeft", { key: "Meta" });
    expect(room.input.fire).toBe(false);
  });

  test("axes add up across devices, within their range", () => {
    const room = bind({ x: [axis(key("a"), key("d")), gamepad().leftStick.x] });
    down("KeyD");
    pads = [null, pad(1, [0.6, 0])];
    nextFrame();
    expect(room.input.x).toBe(1);
    down("KeyA");
    expect(room.input.x).toBeCloseTo(0.5);
    pads = [pad(0, [0.1, -0.1])];
    nextFrame();
    expect(room.input.x).toBe(0);
  });

  test("aim follows the device that was used last, and an origin that moves", () => {
    const origin = { x: 0, y: 0 };
    const room = bind({ aim: [pointer(canvas).angle(() => origin), gamepad().rightStick.angle] });
    nextFrame();
    expect(room.calls).toEqual([]);
    mouseTo(200, 200);
    expect(room.input.aim).toBeCloseTo(Math.PI / 4);
    origin.y = 100;
    nextFrame();
    expect(room.input.aim).toBe(0);

    pads = [pad(0, [0, 0, 0, -1])];
    nextFrame();
    pads = [pad(0, [0, 0, 0, 0])];
    origin.y = 50;
    nextFrame();
    expect(room.input.aim).toBeCloseTo(-Math.PI / 2);
    mouseTo(100, 300);
    expect(room.input.aim).toBeCloseTo(Math.PI / 2);
  });

  test("a gamepad's button presses once, by its index, and not in the background", () => {
    const second = gamepad({ index: 1 });
    const room = bind({ jump: second.button("A"), fire: second.button("rt") });
    pads = [pad(0, [], 7), pad(1, [], 0)];
    nextFrame();
    nextFrame();
    expect([room.count("jump"), room.input.fire]).toEqual([1, false]);
    pads = [pad(1, [], 7)];
    nextFrame();
    expect(room.input.fire).toBe(true);
    fire(window, "blur");
    nextFrame();
    expect(room.input.fire).toBe(false);
    fire(window, "focus");
    expect(room.input.fire).toBe(true);
  });

  describe("a gamepad without the standard mapping", () => {
    function hold(axes, forMs, ...pressed) {
      pads = [{ ...pad(0, axes, ...pressed), id: "wheel", mapping: "" }];
      nextFrame();
      vi.advanceTimersByTime(forMs);
      nextFrame();
    }
    beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
    afterEach(() => void vi.useRealTimers());

    test("does not steer by a trigger, before or after that is pulled", () => {
      const { leftStick, rightStick } = gamepad();
      const room = bind({ x: [axis(key("a"), key("d")), leftStick.x, rightStick.x] });
      hold([-1, 0, 0, 0], 5000);
      for (const pulled of [-0.5, 0, 1, 0, -1]) hold([pulled, 0, pulled, 0], 50);
      down("KeyD");
      expect(room.calls).toEqual([{ x: 0 }, { x: 1 }]);
    });

    test.each([
      ["at rest", [[0, 0]]],
      [
        "pushed",
        [
          [-1, 0],
          [0, 500],
        ],
      ],
    ])("steers by a stick that was %s when the pad appeared", (_, before) => {
      const room = bind({ x: gamepad().leftStick.x });
      for (const [x, forMs] of before) hold([x, 0], forMs);
      hold([-1, 0], 0);
      expect(room.calls).toEqual([{ x: 0 }, { x: -1 }]);
    });

    test("does not hold a button by a switch that is always on", () => {
      const room = bind({ fire: gamepad().button("left", "a") });
      hold([], 1000, 14);
      expect(room.input.fire).toBe(false);
      hold([], 0, 14, 0);
      expect(room.input.fire).toBe(true);
    });
  });

  test.each(["contextmenu", "dragstart"])("%s lets go of keys, unless it is prevented", (type) => {
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const room = bind({ fire: key("a") });
    down("KeyA");
    fire(window, type).preventDefault();
    vi.runAllTimers();
    expect(room.input.fire).toBe(true);
    fire(window, type);
    vi.runAllTimers();
    vi.useRealTimers();
    expect(room.input.fire).toBe(false);
  });

  test("keys work where gamepads are forbidden", () => {
    navigator.getGamepads = () => {
      throw new Error("SecurityError");
    };
    const room = bind({ fire: [gamepad().button(0), key("f")] });
    down("KeyF");
    expect(room.input.fire).toBe(true);
  });

  test("a choice stays, and is restated after the tab was hidden", () => {
    const room = bind({ weapon: choice({ 0: key("1"), 2: key("3") }) });
    down("Digit1");
    down("Digit3");
    for (const hidden of [true, false])
      fire(Object.assign(document, { hidden }), "visibilitychange");
    expect(room.calls.map(({ weapon }) => weapon)).toEqual([0, 2, 2]);
  });

  test("each turn of the wheel is passed on once, in pixels", () => {
    const room = bind({ zoom: pointer(canvas).motion("wheel", 0.5) });
    for (const deltaMode of [0, 0, 1]) fire(canvas, "wheel", { deltaY: 2, deltaMode });
    mouseTo(0, 0);
    expect(room.calls).toEqual([{ zoom: 1 }, { zoom: 1 }, { zoom: 16 }]);
  });

  test("unbinding lets go, and leaves nothing behind", () => {
    const room = bind({ fire: [key("f"), pointer(canvas).left, gamepad().button("a")] });
    down("KeyF");
    room.unbind();
    room.unbind();
    expect(down("KeyF").defaultPrevented).toBe(false);
    expect(room.calls).toEqual([{ fire: true }, { fire: false }]);
    expect([frames.size, canvas.style.touchAction]).toEqual([0, "pan-y"]);
  });

  test.each([
    ['no field "jmup". Use one of: x, aim', () => bind({ jmup: key("a") })],
    ["bindings.x must be an axis", () => bind({ x: key("a") })],
    ["the field is input.angle()", () => bind({ aim: [gamepad().leftStick.x] })],
    ["bindings.jump must be a switch", () => bind({ jump: "space" })],
    [
      "weapon has 3, and the field goes from 0 to 2",
      () => bind({ weapon: choice({ 3: key("4") }) }),
    ],
    ['no key "spcae"', () => key("spcae")],
    ['no key ""', () => key("")],
    ["key needs a name", () => key()],
    ['no button "fire"', () => gamepad().button("fire")],
    ["deadZone must be", () => gamepad({ deadZone: 1 })],
    ["an element of the page; got null", () => pointer(null)],
    ["radiusPx must be", () => touchStick(canvas, { radiusPx: 0 })],
    ["second argument must be a switch", () => axis(key("a"), "d")],
    ["whole numbers", () => choice({ pistol: key("1") })],
    ["joinRoom resolved to", () => bindControls(game, Promise.resolve(), {})],
    ["spectator", () => bindControls(game, { playerId: null, setInput() {} }, {})],
  ])("a mistake is refused: %s", (message, mistake) => {
    expect(mistake).toThrow(refusal(message));
  });
});
