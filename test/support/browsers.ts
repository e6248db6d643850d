import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer, { type Browser } from "puppeteer-core";

export type BrowserName = "chromium" | "firefox";

const COMMANDS = {
  chromium: ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
  firefox: ["firefox-esr", "firefox"],
};

const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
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

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The browser's executable: from CHROMIUM_PATH or FIREFOX_PATH if that is set, else from PATH. */
export function findBrowser(name: BrowserName): string {
  const setting = `${name.toUpperCase()}_PATH`;
  const chosen = process.env[setting]?.trim();
  if (chosen) {
    if (isProgram(chosen)) return chosen;
    throw new Error(`${setting} is "${chosen}", which is not a program.`);
  }
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const found = COMMANDS[name]
    .flatMap((command) => folders.map((folder) => join(folder, command)))
    .find(isProgram);
  if (found) return found;
  throw new Error(
    `None of ${COMMANDS[name].join(", ")} is on PATH. Install ${name}, or set ${setting}.`,
  );
}

/** Starts a headless browser, which the caller closes. */
export function launch(name: BrowserName): Promise<Browser> {
  const common = { executablePath: findBrowser(name), headless: true, timeout: 90_000 };
  if (name === "chromium") return puppeteer.launch({ ...common, args: CHROMIUM_FLAGS });
  return puppeteer.launch({
    ...common,
    browser: "firefox",
    extraPrefsFirefox: FIREFOX_PREFERENCES,
    // Release builds ignore services.settings.server without this.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
}
