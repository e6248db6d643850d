// A service worker that keeps the page's files, so that Practice and its replays open with the network off.
// The network is always asked first: a page must have the server's version of the game.

const STYLES = ["style", "messages", "chat", "touch", "door", "replay"].map((it) => `${it}.css`);
const FILES = ["./", "main.js", "replay.html", "replay.js", "icon.svg", ...STYLES];
const CACHE = "arena";

/** The DOM's types do not have a worker's events. */
type WorkerEvent = Event & {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
};

/** Cloudflare redirects "replay.html" to "replay", so the two are one file. */
const keyOf = (url: string): string =>
  new URL(url, location.href).href.replace(/(\.html)?([?#].*)?$/, "");

async function fetchAndKeep(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (!response.ok) return response;
  // A new response, since a browser opens no page from one that was redirected.
  const copy = new Response(response.clone().body, response);
  await (await caches.open(CACHE)).put(keyOf(request.url), copy);
  return response;
}

const networkFirst = (request: Request): Promise<Response> =>
  fetchAndKeep(request).catch(
    async () => (await caches.match(keyOf(request.url))) ?? Response.error(),
  );

addEventListener("install", (event) =>
  (event as WorkerEvent).waitUntil(
    Promise.all(FILES.map((file) => fetchAndKeep(new Request(file)))),
  ),
);

addEventListener("fetch", (event) => {
  const { request } = event as WorkerEvent;
  const isOurs = FILES.some((file) => keyOf(file) === keyOf(request.url));
  if (isOurs) (event as WorkerEvent).respondWith(networkFirst(request));
});
