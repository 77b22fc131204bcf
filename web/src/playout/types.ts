import type { Instant, NetworkTime } from "../clock/domains.ts";

/** Configures a render clock. With nothing set, the delay adapts to the link. */
export interface Options {
  /** The milliseconds of delay that the game would add to avoid 1% of bad frames: 20 unless set. */
  price?: number;
  /** Keeps the clock a constant time behind the arrival of snapshots. */
  fixed?: boolean;
  /** That time, which implies `fixed`. Unless set, 90 ms or 1.5 snapshot intervals, whichever is longer. */
  delay?: number;
}

/** A snapshot that has arrived whole. */
export interface Arrival {
  /** The snapshot's own time. One that is not newer than all before it is ignored. */
  time: NetworkTime;
  /** When it arrived. */
  at: Instant;
  /** The tick interval at `time`. */
  interval: number;
  /** How many ticks since the previous snapshot the server chose not to send. The default fixed delay grows with it. */
  skipped?: number;
  /** Nothing is changing. From here the view is quiet, and the clock runs on without snapshots. */
  still?: boolean;
  /** Set on waking: nothing had changed up to this time, so that gap does not train the delay. */
  unchangedUntil?: NetworkTime;
}

/** Says what to draw. */
export interface Frame {
  /** The moment to draw. It never goes back, and passes the newest snapshot only while `quiet`. */
  time: NetworkTime;
  /** The real time since the last frame, with the timer's rounding smoothed away. */
  elapsed: number;
  /** How long the clock has been held at the newest snapshot for lack of data. Extrapolate by it. */
  waited: number;
  /** The clock skipped forward. */
  jumped: boolean;
  /** Frames had stopped, as in a hidden tab, and the clock was reset to the present. */
  resumed: boolean;
  /** Nothing changes after the newest snapshot. */
  quiet: boolean;
  /** `time` moved by under 0.85 or over 1.15 of `elapsed`. */
  bad: boolean;
}

/** The readings of a render clock at its last frame. */
export interface Stats {
  /** The moment that the last frame drew. */
  renderTime: NetworkTime;
  /** Where the clock would be had it followed the local clock, unadjusted, since the last reset. */
  localRenderTime: NetworkTime;
  /** `renderTime` less `localRenderTime`. */
  adjustment: number;
  /** How far the clock runs behind the usual arrival of a snapshot. */
  delay: number;
  /** False before the first frame, and while the clock waits for data. */
  interpolating: boolean;
  /** The times that the clock ran out of data, so that the view had to extrapolate. */
  waits: number;
  longestWait: number;
  totalWait: number;
  /** The times that the clock went to its target at once, by a jump or a hold. */
  resets: number;
  /** The snapshots in a row that arrived over 40 ms from when they were expected. */
  outOfSync: number;
  frames: number;
  /** The frames that ran at under 0.85 or over 1.15 of real time. */
  badFrames: number;
  /** The time between the last two frames. */
  frameTime: number;
  /** The frame rate over the last 10 frames. Until that many were seen, `fpsReady` is false. */
  fps: number;
  fpsReady: boolean;
  /** The frames that took longer than two display steps. */
  stutters: number;
}
