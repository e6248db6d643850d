// Imports the modules that the arguments name, and prints the browser globals that they read.
const NAMES = `window self document navigator location localStorage sessionStorage addEventListener
  requestAnimationFrame matchMedia HTMLElement AudioContext Worker`.split(/\s+/);

const touched = new Set();
for (const name of NAMES) {
  Object.defineProperty(globalThis, name, { get: () => void touched.add(name) });
}
for (const name of process.argv.slice(2)) await import(name);
console.log(JSON.stringify([...touched]));
