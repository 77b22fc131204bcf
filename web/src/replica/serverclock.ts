import type { Instant, NetworkTime, WallMillis } from "../clock/domains.ts";
import { Estimator, type EstimatorStats } from "../clock/estimator.ts";
import type { Schedule } from "../clock/schedule.ts";
import { NO_CLOCK } from "../order/stage.ts";
import type { Anchor, Ping, Pong } from "../wire/messages.ts";
import { joinTime, millisOf } from "../wire/time.ts";
import { firstTapPing } from "./tap.ts";

const pingsKept = 32;

export const timeOf = (anchor: Anchor): NetworkTime => joinTime(anchor.networkTimeMs, anchor.networkTimeNs);

/** What a client knows of the server's time, from anchors and from the answers to its pings. */
export class ServerClock {
  #schedule: Schedule;
  #estimator = new Estimator();
  /** The newest anchor's tick, or zero. */
  #anchored = 0;
  /** The server's UTC less network time. */
  #wallOffset = 0;
  #lastPing = 0;
  /** By ID, wrapping round. */
  #pings: ({ id: number; at: Instant } | undefined)[] = [];

  constructor(schedule: Schedule) {
    this.#schedule = schedule;
  }

  get schedule(): Schedule {
    return this.#schedule;
  }

  get nextPingAt(): Instant {
    return this.#estimator.nextPing();
  }

  setSchedule(schedule: Schedule): void {
    this.#schedule = schedule;
  }

  /** Takes a tick and its time. It returns false, and does nothing, if a later one has come first. */
  anchor(now: Instant, anchor: Anchor): boolean {
    if (anchor.serverTickId <= this.#anchored) return false;
    this.#anchored = anchor.serverTickId;
    if (anchor.serverTime) this.#wallOffset = millisOf(anchor.serverTime) - anchor.networkTimeMs;
    this.#estimator.anchor((timeOf(anchor) + anchor.serverLagMs) as NetworkTime, now);
    return true;
  }

  /** The estimate of network time, or NO_CLOCK. A pong is enough for one. */
  serverTime(at: Instant): NetworkTime {
    return this.#estimator.now(at)?.time ?? NO_CLOCK;
  }

  /** The estimate as the game is given it, which is undefined until the first anchor. */
  anchoredTime(at: Instant): NetworkTime | undefined {
    return this.#anchored ? this.serverTime(at) : undefined;
  }

  /** The server's UTC, counted from its newest anchor. */
  wall(at: Instant): WallMillis | undefined {
    const time = this.anchoredTime(at);
    return time === undefined ? undefined : (Math.floor(this.#wallOffset + time) as WallMillis);
  }

  /** Returns a ping that is about to leave. */
  ping(now: Instant): Ping {
    const id = (this.#lastPing % (firstTapPing - 1)) + 1;
    this.#lastPing = id;
    this.#pings[id % pingsKept] = { id, at: now };
    this.#estimator.pinged(now);
    return { pingId: id, clockOffsetUs: Math.trunc(this.stats().offset * 1000) };
  }

  /** Takes the first answer to a ping of the client's own. */
  pong(now: Instant, pong: Pong): void {
    const slot = pong.pingId % pingsKept;
    const sent = this.#pings[slot];
    if (sent?.id !== pong.pingId) return;
    this.#pings[slot] = undefined;
    const received = joinTime(pong.receivedAtNetworkTimeMs, pong.receivedAtNetworkTimeNs);
    this.#estimator.exchange({ sent: sent.at, arrived: now, held: pong.heldUs / 1000, received });
  }

  stats(): EstimatorStats {
    return this.#estimator.stats();
  }
}
