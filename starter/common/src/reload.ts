// A save restarts the server, which drops the connection: the cue to look for a new build.
const fetchBuild = (): Promise<string | undefined> =>
  fetch(import.meta.url, { cache: "no-cache" })
    .then((response) => (response.ok ? response.text() : undefined))
    .catch(() => undefined);

/** Gives a function to call with each change of the connection. Does nothing on https. */
export function reloadOnSave(): (connected: boolean) => void {
  let isConnected = false;
  let wasAway = true;
  let running: string | undefined;

  async function look(): Promise<void> {
    if (wasAway) {
      wasAway = !isConnected;
      const build = await fetchBuild();
      running ??= build;
      if (!build) wasAway = true;
      else if (build !== running) return location.reload();
    }
    setTimeout(look, 300);
  }
  if (location.protocol === "http:") look();

  return (connected) => {
    isConnected = connected;
    wasAway = true;
  };
}
