import type { Client } from "tactus-netcode";
import { byId, setText } from "./dom.ts";
import type { Horde } from "./game.ts";

/** Shows how much of the crowd has arrived, until all of it has. */
export function showProgress(client: Client<Horde>): void {
  const loading = byId("loading");
  const progress = byId<HTMLProgressElement>("progress");
  client.onFrame(() => {
    if (!loading.hidden) progress.value = client.loaded;
  });
  client.onEnter(() => {
    loading.hidden = false;
  });
  client.onLoaded(() => {
    loading.hidden = true;
  });
}

/** Says once a second what the player is getting. */
export function showReadout(client: Client<Horde>): void {
  let before = { at: performance.now(), bytes: client.stats().bytesIn };
  setInterval(() => {
    const { bytesIn, deferred, deferredAge } = client.stats();
    const now = performance.now();
    // Bytes in a millisecond are kilobytes in a second.
    const rate = (bytesIn - before.bytes) / (now - before.at);
    before = { at: now, bytes: bytesIn };
    const waiting = deferred ? `${deferred} deferred, ${Math.round(deferredAge)} ms old` : "none deferred";
    const text = `Getting ${rate.toFixed(1)} kB/s · ${client.view("walker").size} walkers · ${waiting}`;
    if (client.status === "playing") setText("readout", text);
  }, 1000);
}
