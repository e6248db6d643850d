const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
globalThis.verdict = new Promise((done) => {
  worker.onmessage = ({ data }) => done(data);
});
