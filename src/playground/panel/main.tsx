import { render } from "preact";
import { App } from "./app.tsx";
import { Session } from "./session.ts";

/** Panes report about this often, and a change by the user is drawn at once. */
const DRAW_MS = 125;

const session = new Session(await (await fetch("/setup.json")).json());
const draw = (): void => render(<App session={session} />, document.body);

addEventListener("message", (event) => session.receive(event));
// Not at once: a draw between a control's input and its change would put the old value back.
for (const type of ["click", "input"]) addEventListener(type, () => requestAnimationFrame(draw));
setInterval(draw, DRAW_MS);
draw();
