// A service worker that keeps the page's files, so that Practice opens with the network off.
// The network is always asked first: a page must have the server's version of the game.

const STYLES = ["style", "messages", "chat", "touch", "door"].map((name) => `${name}.css`);
const FILES = ["./", "main.js", "icon.svg", ...STYLES].map(
  (path) => new URL(path, location.href).href,
);
const CACHE = "arena";

/** The DOM's types do not have a worker's events. */
type WorkerEvent = Event & {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
};

async function networkFirst(request: Request, file: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request);
    if (response.ok) await cache.put(file, response.clone());
    return response;
  } catch {
    return (await cache.match(file)) ?? Response.error();
  }
}

addEventListener("install", (event) =>
  (event as WorkerEvent).waitUntil(caches.open(CACHE).then((cache) => cache.addAll(FILES))),
);

addEventListener("fetch", (event) => {
  const { request } = event as WorkerEvent;
  const file = FILES.find((url) => url === request.url.split(/[?#]/)[0]);
  if (file) (event as WorkerEvent).respondWith(networkFirst(request, file));
});
