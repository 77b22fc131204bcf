/** A live view of a client's link, timelines and frames, which says in words what is wrong. */

import { captureTap } from "../capture/lines.ts";
import type { Client } from "../client.ts";
import type { Game } from "../game/types.ts";
import { diagnose } from "../probe/diagnose.ts";
import { keep } from "../probe/meter.ts";
import { liveWindow, read } from "../probe/readings.ts";
import { trace } from "../probe/trace.ts";
import { drawGraph } from "./graph.ts";
import { download, layOut } from "./layout.ts";
import { counters, figures, kinds, timelines } from "./text.ts";
import { Watcher } from "./watcher.ts";

/** The choices of {@link showPanel}. */
export interface PanelOptions {
  /** Starts it unfolded. */
  open?: boolean;
  /** The element to add it to, such as the one that goes full screen. The default is the body. */
  parent?: Element;
}

const refreshEvery = 250;
/** Bounds the lines kept for the download, at about 5 minutes of a 30 Hz game. Past it the older half goes. */
const maxCaptureLines = 50_000;
const headlines = { link: "Bad link", server: "Slow server", frames: "Slow page", silence: "No answer" };

/**
 * Adds the panel to the top right of the page, and returns a function that removes it. It is a `tactus-panel` element,
 * which a page's CSS can move. While it is there, the client's packets each carry a ping.
 */
export function showPanel<G extends Game>(client: Client<G>, options: PanelOptions = {}): () => void {
  const ui = layOut(options.open ?? false);
  const watcher = new Watcher(client);
  const lines: string[] = [];
  const stopCapture = client.addTap(captureTap("browser", (line) => keep(lines, maxCaptureLines, line)));

  function refresh(): void {
    const now = performance.now();
    const stats = client.stats();
    const readings = read(watcher.meter, now - liveWindow, now, stats.tickInterval);
    const rates = watcher.rates(now, stats);
    const closed = client.status === "closed";
    // A queue has no world, and says so little that it would seem to have stopped.
    const queued = client.status === "queued";
    const findings = closed || queued ? [] : diagnose(readings, "page");
    const worst = findings.at(0)?.cause;
    const measured = readings.pings > 0;
    const whilePlaying = measured ? "Nothing is wrong." : "Measuring…";
    const allClear = queued ? "Waiting in a queue." : whilePlaying;
    const calm = closed ? `Closed: ${client.error?.message}` : allClear;
    const title = closed ? "Closed" : "Network";
    ui.host.dataset.cause = worst ?? (measured && !closed && !queued ? "none" : "unknown");
    ui.headline.textContent = worst ? headlines[worst] : title;
    ui.trip.textContent = measured && !closed ? `${Math.round(readings.rtt)} ms` : "";
    if (!ui.fold.open) return;
    ui.verdict.textContent = findings.map(({ text }) => text).join("\n") || calm;
    ui.timelines(timelines(stats));
    ui.figures(figures(readings, stats, rates, client.loaded));
    ui.kinds(kinds(stats));
    ui.counters(counters(stats));
    ui.saveTrace.disabled = !watcher.meter.ups.length;
    drawGraph(ui.graph, watcher, now);
  }

  ui.fold.ontoggle = refresh;
  ui.saveTrace.onclick = () => {
    const csv = trace(watcher.meter);
    if (csv) download("tactus-trace.csv", [csv]);
  };
  ui.saveCapture.onclick = () => download("tactus-capture.jsonl", lines);
  (options.parent ?? document.body).append(ui.host);
  const timer = setInterval(() => {
    if (!document.hidden) refresh();
  }, refreshEvery);
  refresh();
  return () => {
    clearInterval(timer);
    stopCapture();
    watcher.stop();
    ui.host.remove();
  };
}
