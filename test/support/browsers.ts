import puppeteer, { type Browser } from "puppeteer-core";
import { NO_ADDRESS_BAR } from "../../src/cli/engines/browser.ts";
import { findEngine } from "../../src/cli/engines/find.ts";

export type BrowserName = "chromium" | "firefox";

const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  NO_ADDRESS_BAR,
  // Chromium's sandbox refuses to start as root.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** All that Firefox would fetch by itself. */
const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.search.update": false,
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.prefetch-next": false,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
};

export function findBrowser(name: BrowserName): string {
  const engine = findEngine(name);
  if (engine) return engine.path;
  throw new Error(`Install ${name}, or set ${name.toUpperCase()}_PATH.`);
}

/** Starts a headless browser, which the caller closes. `flags` are Chromium's. */
export function launch(name: BrowserName, { quic = false, flags = [] } = {}): Promise<Browser> {
  const common = { executablePath: findBrowser(name), headless: true, timeout: 90_000 };
  const args = [...CHROMIUM_FLAGS, ...flags, ...(quic ? [] : ["--disable-quic"])];
  if (name === "chromium") return puppeteer.launch({ ...common, args });
  return puppeteer.launch({
    ...common,
    browser: "firefox",
    extraPrefsFirefox: FIREFOX_PREFERENCES,
    // Release builds ignore services.settings.server without this.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
}

/** Runs in the page. */
function drawSeldom() {
  const request = window.requestAnimationFrame;
  const waiting = new Set();
  let lastId = 0;
  window.requestAnimationFrame = (callback) => {
    const id = ++lastId;
    waiting.add(id);
    const draw = (nowMs) => waiting.delete(id) && callback(nowMs);
    // On a shared beat, so that all of a page's loops take the same frame.
    setTimeout(() => request(draw), 100 - (performance.now() % 100));
    return id;
  };
  window.cancelAnimationFrame = (id) => void waiting.delete(id);
}

/**
 * A page of a browser or a context that draws about ten times a second, since with no GPU drawing
 * is most of what a page costs. The match runs on timers, at its own rate.
 */
export async function newPage(owner, options?) {
  const page = await owner.newPage(options);
  await page.evaluateOnNewDocument(drawSeldom);
  return page;
}
