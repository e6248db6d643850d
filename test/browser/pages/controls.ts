// A page whose room is a list of the setInput calls that the controls made.
import { defineGame, input } from "rollroom";
import { axis, bindControls, key, pointer, touchButton, touchStick } from "rollroom/controls";

const game = defineGame({
  name: "controls",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {
    x: input.axis(),
    y: input.axis(),
    aim: input.angle(),
    fire: input.button(),
    jump: input.press(),
    turn: input.delta(-99, 99),
  },
  setup: () => ({}),
  step() {},
});

function place(tag, id, left, top, size) {
  const element = Object.assign(document.createElement(tag), { id });
  element.style.cssText = `position: fixed; left: ${left}px; top: ${top}px; width: ${size}px; height: ${size}px`;
  return document.body.appendChild(element);
}

const mouse = pointer(place("div", "field", 0, 0, 200));
const stick = touchStick(place("div", "stick", 200, 0, 200), { radiusPx: 50, deadZone: 0 });
const jump = touchButton(place("div", "jump", 400, 0, 100));
place("input", "text", 0, 300, 50);
place("iframe", "elsewhere", 100, 300, 50);
place("div", "host", 200, 300, 50).attachShadow({ mode: "open" }).innerHTML = "<textarea>";
place("button", "menu", 400, 300, 50).onclick = () => calls.push({ menu: true });
place("canvas", "scene", 500, 300, 50).onmousedown = (event) => event.preventDefault();
place("div", "matches", 0, 400, 100).innerHTML = `
  <input id="zoom" type="range" value="50"><input id="hints" type="checkbox">
  <div id="dial" role="slider" tabindex="0"></div>
  <dialog><input id="volume" type="range" value="50"><input id="mute" type="checkbox"></dialog>`;

const calls = [];
bindControls(
  game,
  { setInput: (changes) => calls.push(changes) },
  {
    x: [axis(key("A", "left"), key("D", "right")), stick.x],
    y: stick.y,
    aim: mouse.angle(),
    fire: [key("f"), mouse.left],
    jump: [key("space"), mouse.right, jump],
    turn: mouse.motion("x"),
  },
);
Object.assign(window, { calls });
