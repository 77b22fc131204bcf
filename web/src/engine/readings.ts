import type { Instant, NetworkTime, Tick, WallMillis } from "../clock/domains.ts";
import type { ClientStats } from "../stats.ts";
import type { Replica } from "./replica.ts";

/** Converts a local instant to network time. It is undefined before the world's first snapshot. */
export function serverTimeAt({ world: w }: Replica, at: Instant): NetworkTime | undefined {
  return w.anchored ? w.estimator.now(at)?.time : undefined;
}

/** The server's UTC now, counted from its newest anchor. */
export function wall(r: Replica): WallMillis | undefined {
  const now = serverTimeAt(r, r.now);
  return now === undefined ? now : (Math.floor(r.world.wallOffset + now) as WallMillis);
}

export function stats(r: Replica): ClientStats {
  const { anchored, estimator, predictor, view, schedule, newest } = r.world;
  const serverTime = serverTimeAt(r, r.now) ?? (0 as NetworkTime);
  const tick = schedule.tickAt(serverTime);
  const then = serverTimeAt(r, r.frameAt);
  return {
    ...r.counters,
    clock: estimator.stats(),
    pacer: predictor.pacer.stats(),
    view: view.clock.stats(),
    serverTime,
    viewDelay: view.frame && then !== undefined ? then - view.frame.time : 0,
    tickInterval: anchored && schedule.intervalAt((tick + 1) as Tick),
    intoTick: anchored && serverTime - schedule.timeOf(tick),
    serverLag: r.serverLag,
    snapshot: r.snapshot,
    quiet: newest.still,
    transport: r.link.transport,
  };
}
