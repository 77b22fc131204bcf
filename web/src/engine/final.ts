import type { NetworkTime } from "../clock/domains.ts";
import { NO_CLOCK } from "../order/stage.ts";
import { playLog } from "./log.ts";
import type { Mirror } from "./mirror.ts";
import { playPassed, reach } from "./view.ts";

/**
 * Takes the view to the newest state that has arrived, for a client that will draw no further. The game hears of all
 * that lay between, in order. Predictions give way to the server's last word.
 */
export function showFinal(w: Mirror): void {
  const { view, effects, predictor } = w;
  predictor.self = undefined;
  effects.settleSpawns();
  const passed = reach(w, NO_CLOCK);
  view.viewed.drawn = view.at.viewed;
  view.owned.drawn = view.at.owned;
  if (view.at.tick) {
    const time = Math.max(view.frame?.time ?? 0, view.at.time) as NetworkTime;
    view.frame = { time, elapsed: 0, waited: 0, jumped: true, resumed: false, quiet: true, bad: false };
  }
  playPassed(w, passed);
  playLog(w, NO_CLOCK);
  effects.withdrawEvents(Infinity);
  effects.retireSpawns();
}
