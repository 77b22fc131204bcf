// Measures a client's link, as Go's internal/cli/probe does, whose files of the same names explain the method.

import type { EstimatorStats } from "../clock/estimator.ts";
import { firstTapPing } from "../replica/tap.ts";
import type { Init } from "../wire/codec.ts";
import type { Anchor, ClientEnvelope, ServerEnvelope } from "../wire/messages.ts";
import { joinTime } from "../wire/time.ts";

/** Keeps the meter's pings and the client's together under the server's limit of 50 a second. */
const pingSpacing = 24;
/** How many samples back an answer or a late snapshot is looked for, and the most that one gap adds. */
const reach = 1024;
/** How much later a packet must have been sent, and have arrived, for one that has not to count as lost. */
const patience = 500;
const maxDelay = 60_000;
/** Bounds the samples kept each way, at 20 minutes of a 30 Hz game. Past it the older half goes. */
const maxSamples = 36_000;
const maxFrames = 2 ** 14;

/** The fate of one packet. */
export interface Sample {
  /** Of a ping or a snapshot. Zero for a heartbeat, and once its session is over. */
  id: number;
  /** When it was sent, on the client's clock. */
  at: number;
  arrived: boolean;
  delay: number;
  /** Of a ping: the round trip, less the time that the server held it. */
  trip: number;
  /** How long the server held a ping, or how long after its tick's time it sent anything else. */
  lag: number;
}

type Clock = Pick<EstimatorStats, "synchronised" | "offset">;

const unheard = (id: number, at: number): Sample => ({ id, at, arrived: false, delay: 0, trip: 0, lag: 0 });
const bounded = (delay: number) => Math.max(0, Math.min(delay, maxDelay));

/** Adds to a list, whose older half goes once it holds the most that it may. */
export function keep<T>(list: T[], most: number, next: T): void {
  if (list.length >= most) list.splice(0, most / 2);
  list.push(next);
}

/** The samples since a time, in order of time, less those that may still be on their way. */
export function judged(list: Sample[], since: number): Sample[] {
  const recent = list.slice(list.findLastIndex((s) => s.at < since) + 1);
  const newest = recent.reduce((at, s) => (s.arrived ? Math.max(at, s.at) : at), -Infinity);
  return recent.filter((s) => s.arrived || s.at <= newest - patience).sort((a, b) => a.at - b.at);
}

function awaited(list: Sample[], id: number): Sample | undefined {
  for (let i = list.length - 1; i >= Math.max(0, list.length - reach); i--) {
    if (list[i].id === id && !list[i].arrived) return list[i];
  }
}

/** Follows the packets of one client. */
export class Meter {
  readonly ups: Sample[] = [];
  readonly downs: Sample[] = [];
  readonly frames: { at: number; length: number }[] = [];
  heardAt = 0;
  /** As the newest two anchors show it. */
  tickInterval = 0;
  #pings = 0;
  #pingedAt = 0;
  #newestId = 0;
  #newestTick = 0;
  /** The network time of that tick. */
  #newestTime = 0;

  /** Notes a frame that began at a time, this long after the one before. */
  frame(at: number, length: number): void {
    keep(this.frames, maxFrames, { at, length });
  }

  /** Notes an envelope that is about to leave, and may add a ping to it. */
  updating(at: number, out: Init<ClientEnvelope>, { synchronised, offset }: Clock): void {
    if (!synchronised) return;
    if (!out.ping && at - this.#pingedAt >= pingSpacing) {
      this.#pings += 1;
      out.ping = { pingId: firstTapPing + (this.#pings % 2 ** 16), clockOffsetUs: Math.trunc(offset * 1000) };
    }
    if (out.ping) {
      this.#pingedAt = at;
      keep(this.ups, maxSamples, unheard(out.ping.pingId!, at));
    }
  }

  /** Notes an envelope that the client has handled. */
  received(at: number, envelope: ServerEnvelope, { synchronised, offset }: Clock): void {
    const { welcome, pongs, stateSnapshot, heartbeat } = envelope;
    this.heardAt = at;
    if (welcome && !welcome.resumed) {
      this.#newestId = 0;
      this.#newestTick = 0;
      for (const s of [...this.ups.slice(-reach), ...this.downs.slice(-reach)]) s.id = 0;
    }
    if (!synchronised) {
      // Nothing can be timed, and what goes by meanwhile is not lost.
      this.#newestId = 0;
      return;
    }
    for (const pong of pongs) {
      const s = awaited(this.ups, pong.pingId);
      if (!s) continue;
      s.arrived = true;
      s.delay = bounded(joinTime(pong.receivedAtNetworkTimeMs, pong.receivedAtNetworkTimeNs) - offset - s.at);
      s.lag = pong.heldUs / 1000;
      s.trip = bounded(at - s.at - s.lag);
    }
    if (stateSnapshot?.snapshotId && stateSnapshot.anchor) {
      this.#down(at, offset, stateSnapshot.snapshotId, stateSnapshot.anchor);
    } else if (heartbeat?.anchor && heartbeat.anchor.serverTickId > this.#newestTick) {
      this.#down(at, offset, 0, heartbeat.anchor);
    }
  }

  #down(at: number, offset: number, id: number, a: Anchor): void {
    const { downs } = this;
    // The server's own lateness is not the link's.
    const lag = a.serverLagMs;
    const tickTime = joinTime(a.networkTimeMs, a.networkTimeNs);
    const delay = bounded(at + offset - tickTime - lag);
    const next = { id, at: at - delay, arrived: true, delay, trip: 0, lag };
    this.#noteTick(a.serverTickId, tickTime);
    if (id && id <= this.#newestId) {
      const late = awaited(downs, id);
      if (late) Object.assign(late, next);
      return;
    }
    if (id && this.#newestId) {
      const from = downs[downs.length - 1].at;
      const missing = Math.min(id - this.#newestId - 1, reach);
      for (let i = 0; i < missing; i++) {
        keep(downs, maxSamples, unheard(id - missing + i, from + ((next.at - from) * (i + 1)) / (missing + 1)));
      }
    }
    this.#newestId = Math.max(this.#newestId, id);
    keep(downs, maxSamples, next);
  }

  #noteTick(tick: number, at: number): void {
    if (tick <= this.#newestTick) return;
    if (this.#newestTick) this.tickInterval = (at - this.#newestTime) / (tick - this.#newestTick);
    this.#newestTick = tick;
    this.#newestTime = at;
  }
}
