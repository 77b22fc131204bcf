import type { Epoch, NetworkTime, SnapshotId, Tick } from "../clock/domains.ts";
import { Estimator } from "../clock/estimator.ts";
import type { Schedule } from "../clock/schedule.ts";
import { Assembler } from "../order/fragments.ts";
import { NO_CLOCK, Stage } from "../order/stage.ts";
import { type Frame, Table } from "../state/frame.ts";
import { Effects } from "./effects.ts";
import type { Game } from "./game.ts";
import type { Entry } from "./log.ts";
import { Predictor } from "./predictor.ts";
import type { Replica } from "./replica.ts";
import { Sampler } from "./sampler.ts";
import { Uplink } from "./uplink.ts";
import { View } from "./view.ts";

/** The state of one snapshot. */
export interface Sample {
  readonly id: SnapshotId;
  /** Zero in the bootstrap. */
  readonly tick: Tick;
  readonly time: NetworkTime;
  readonly viewed: Frame;
  readonly owned: Frame;
  readonly still: boolean;
  readonly entered?: Set<number>;
  readonly left?: Set<number>;
}

/**
 * A replica's state in one session of one run of a zone. Entering another world starts a new one, so no timing carries
 * over.
 */
export class Mirror {
  readonly r: Replica;
  readonly game: Game;
  readonly epoch: Epoch;

  schedule: Schedule;
  readonly estimator = new Estimator();
  /** The newest anchor's tick. */
  anchored = 0;
  /** The server's UTC less network time. */
  wallOffset = 0;

  readonly assembler = new Assembler();
  /** Stands for the time before the first snapshot. */
  readonly none: Sample;
  newest: Sample;
  /** The snapshots of this connection that the server may use as a baseline, oldest first. */
  decoded: Sample[] = [];
  baselineWindow = 0;

  readonly stage: Stage<Entry>;
  grace = 0;
  /** The log has dropped snapshots, and the game has not been told. */
  overflowed = false;

  readonly uplink = new Uplink();
  readonly sampler = new Sampler();
  readonly effects = new Effects(this);
  readonly view: View;
  readonly predictor: Predictor;

  constructor(r: Replica, epoch: Epoch, schedule: Schedule, applied: SnapshotId) {
    this.r = r;
    this.game = r.game;
    this.epoch = epoch;
    this.schedule = schedule;
    this.stage = new Stage(applied);
    const viewed = { tables: r.game.kinds.map((k) => new Table(k.viewed)) };
    const owned = { tables: r.game.kinds.map((k) => new Table(k.exact)) };
    this.none = this.newest = { id: 0, tick: 0, time: 0, viewed, owned, still: false } as Sample;
    this.view = new View(r.options.view, this.none);
    this.predictor = new Predictor(this);
  }

  /** Ignores a schedule that a later one has overtaken. */
  setSchedule(s: Schedule): void {
    if (!s.after || s.after.tick < (this.schedule.after?.tick ?? 0)) return;
    this.schedule = s;
    this.predictor.pacer.setSchedule(s);
    this.view.clock.announce(s.timeOf(s.after.tick), s.intervalAt((s.after.tick + 1) as Tick));
  }

  /** The estimate of network time, or NO_CLOCK. */
  serverNow(at = this.r.now): NetworkTime {
    return this.estimator.now(at)?.time ?? NO_CLOCK;
  }
}
