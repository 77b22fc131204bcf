import type { Epoch, Instant, NetworkTime, SnapshotId, Tick } from "../clock/domains.ts";
import type { LeadOptions } from "../clock/lead.ts";
import type { Schedule } from "../clock/schedule.ts";
import type { StepFunctions } from "../game/functions.ts";
import type { Game, Kind } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import { Assembler } from "../order/fragments.ts";
import type { Options as ViewOptions } from "../playout/types.ts";
import { controlOf, type DecodedSnapshot, loadedShare } from "../scene/snapshot.ts";
import { ageOf, meanAge } from "../state/held.ts";
import type { ClientStats, SnapshotStats } from "../stats.ts";
import type { Init } from "../wire/codec.ts";
import type { Anchor, ClientEnvelope, Heartbeat, Part, Snapshot, Welcome } from "../wire/messages.ts";
import { clockSchedule } from "../wire/time.ts";
import { Decoder, type HeldState } from "./decoder.ts";
import { Drawn } from "./poses.ts";
import { Predictor } from "./predict/predictor.ts";
import type { Readings } from "./readings.ts";
import { countEntities, describe, logEntryOf, steppedTick, type Whole, whole } from "./receive.ts";
import { UpdateTimer } from "./send.ts";
import { ServerClock, timeOf } from "./serverclock.ts";
import { View } from "./view/view.ts";

/** What a zone is that has no world to draw. */
export type Service = "queue" | "roomList";

export interface SessionOptions {
  readonly game: Game;
  readonly epoch: Epoch;
  readonly service?: Service;
  readonly schedule: Schedule;
  /** The log starts after this snapshot. */
  readonly applied: SnapshotId;
  readonly steps: StepFunctions;
  readonly view: ViewOptions | undefined;
  readonly lead: LeadOptions | undefined;
}

/** What became of a snapshot that has arrived. */
export interface Arrival {
  /** Its state is now the newest, and the game can play from it. */
  readonly accepted: boolean;
  /** Describes it, if it is new to the log. */
  readonly logged?: SnapshotStats;
}

/**
 * A replica's state in one session of one run of a zone. It feeds snapshots to the view and the predictor. Another
 * session gets a new one, so no timing carries over.
 */
export class Session {
  readonly game: Game;
  readonly epoch: Epoch;
  readonly service: Service | undefined;
  readonly clock: ServerClock;
  readonly view: View;
  readonly predictor: Predictor;
  readonly drawn: Drawn;
  readonly assembler = new Assembler();
  #decoder: Decoder;
  #updates = new UpdateTimer();
  #readings: Readings;
  /** How long to wait for a missing snapshot before asking for it. */
  #reorderGrace = 0;
  #quietStepped = 0;
  /** The game has been told that the view is complete. */
  #wasLoaded = false;

  constructor(now: Instant, options: SessionOptions, readings: Readings) {
    const { game, epoch, service, schedule, applied, steps, view, lead } = options;
    this.game = game;
    this.epoch = epoch;
    this.service = service;
    this.clock = new ServerClock(schedule);
    this.view = new View(game, applied, view);
    this.predictor = new Predictor(now, game, schedule, { steps, lead, counters: readings.counters });
    this.drawn = new Drawn(game, this.view, this.predictor);
    this.#decoder = new Decoder(game);
    this.#readings = readings;
  }

  /**
   * The last tick for which a heartbeat of a quiet zone says that the player was stepped. No snapshot will come for it, so
   * the events predicted until then are withdrawn once the log is empty.
   */
  get quietStepped(): number {
    return this.#quietStepped;
  }

  /** The entity that the player controls, or zero. Before the first frame nothing is drawn, and it is the newest. */
  get controlled(): EntityId {
    const control = this.view.hasDrawn ? this.drawn.control : controlOf(this.#decoder.newest, this.game);
    return control?.id ?? 0;
  }

  get held(): HeldState | undefined {
    return this.#decoder.held;
  }

  /** The share of the entities in view that the last frame had. */
  get loaded(): number {
    return this.view.hasDrawn ? loadedShare(this.view.current) : 0;
  }

  /** When an update must be sent, if no inputs are sent first. */
  get updateDueAt(): number {
    return this.#updates.dueAt(this.clock.nextPingAt, this.predictor.tickInterval);
  }

  /** For how long the view has had no sample of an entity that is moving. */
  age(kind: Kind, id: EntityId): number | undefined {
    const { viewedSamples, tick } = this.view.current;
    const ticks = ageOf(viewedSamples, kind.index, id);
    return ticks === undefined ? undefined : ticks * this.clock.schedule.intervalAt(tick);
  }

  /** Returns true once, for the first frame whose view is complete. */
  takeLoaded(): boolean {
    if (this.#wasLoaded || this.view.current.missing) return false;
    this.#wasLoaded = true;
    return true;
  }

  /** Begins one of the session's connections. */
  connect(schedule: Schedule, welcome: Welcome): void {
    this.#setSchedule(schedule);
    this.#reorderGrace = welcome.reorderGraceMs;
    this.#updates.setHeartbeat(welcome.heartbeatMs);
    this.#decoder.connect(welcome.baselineWindow);
    this.predictor.connect(welcome.acknowledgedSequence, welcome.inputDelayTicks);
  }

  /** `size` is that of the snapshot's packet. */
  receiveSnapshot(now: Instant, packet: Snapshot, size: number): Arrival {
    if (!packet.snapshotId) return this.#receiveBootstrap(now, packet);
    const snapshot = whole(packet);
    const info = describe(now, snapshot, size);
    this.#receiveAnchor(now, snapshot.anchor);
    let decoded: DecodedSnapshot | undefined;
    if (this.#decoder.isNewer(snapshot)) {
      decoded = this.#decoder.decode(snapshot);
      if (!decoded) return { accepted: false };
      info.entities = countEntities(this.game, decoded);
    }
    const isNew = this.#log(now, snapshot, info);
    if (isNew) this.predictor.acknowledge(now, snapshot.inputs);
    if (decoded) this.#accept(now, decoded, snapshot);
    else if (isNew) this.#readings.counters.lateSnapshots += 1;
    return { accepted: decoded !== undefined && this.#decoder.hasSharedStates, logged: isNew ? info : undefined };
  }

  /** A repair has the events of a lost snapshot, and none of its state. */
  receiveRepair(now: Instant, packet: Snapshot, size: number): void {
    const snapshot = whole(packet);
    this.#log(now, snapshot, { ...describe(now, snapshot, size), repaired: true });
  }

  receivePart(now: Instant, part: Part): void {
    this.#decoder.receivePart(part);
    this.#updates.oweReceipt(now);
  }

  receiveHeartbeat(now: Instant, packet: Heartbeat): void {
    const heartbeat = whole(packet);
    const { anchor, inputs, quietSinceTick } = heartbeat;
    const isNewest = this.#receiveAnchor(now, anchor);
    this.predictor.acknowledge(now, inputs);
    const { newest, isCurrent } = this.#decoder;
    const stateIsUnchanged = quietSinceTick > 0 && newest.tick >= quietSinceTick && isCurrent;
    if (!isNewest || !stateIsUnchanged) return;
    // This heartbeat is as good as a snapshot with the same state.
    this.view.heartbeat(now, timeOf(anchor));
    this.predictor.hold(anchor.serverTickId, inputs);
    this.#quietStepped = steppedTick(heartbeat);
  }

  /** Returns an update that is about to leave: a receipt, a ping if one is due and, if asked, the unacknowledged inputs. */
  nextUpdate(now: Instant, withInputs: boolean): Init<ClientEnvelope> {
    const update: Init<ClientEnvelope> = {};
    if (withInputs) update.inputBatch = this.predictor.batch();
    let untilGap = Infinity;
    if (this.#decoder.isCurrent) {
      const serverTime = this.clock.serverTime(now);
      const [missingSnapshotIds, expires] = this.view.log.missing(serverTime, this.#reorderGrace);
      const decoded = this.#decoder.receipt(now);
      const acknowledgedSnapshotId = Math.min(this.view.log.applied, decoded.newestSnapshotId) as SnapshotId;
      update.receipt = { ...decoded, acknowledgedSnapshotId, missingSnapshotIds };
      if (expires < Infinity) untilGap = Math.max(expires - serverTime, 1);
    }
    if (now >= this.clock.nextPingAt) update.ping = this.clock.ping(now);
    this.#updates.sent(now, withInputs, untilGap);
    return update;
  }

  /** `frameAt` is when the last frame began. */
  stats(now: Instant, frameAt: Instant): ClientStats {
    const { counters, ...readings } = this.#readings;
    const { schedule } = this.clock;
    const { frame } = this.view;
    const { still, deferred, viewedSamples, tick: newestTick } = this.#decoder.newest;
    const serverTime = this.clock.anchoredTime(now);
    const stats = {
      ...counters,
      ...readings,
      clock: this.clock.stats(),
      pacer: this.predictor.pacerStats(),
      view: this.view.stats(),
      quiet: still,
      deferred,
      deferredAge: deferred ? meanAge(viewedSamples) * schedule.intervalAt(newestTick) : 0,
      bytesByKind: this.#decoder.bytesByKind(),
    };
    if (serverTime === undefined) {
      return { ...stats, serverTime: 0 as NetworkTime, viewDelay: 0, tickInterval: 0, intoTick: 0 };
    }
    const tick = schedule.tickAt(serverTime);
    return {
      ...stats,
      serverTime,
      viewDelay: frame ? this.clock.serverTime(frameAt) - frame.time : 0,
      tickInterval: schedule.intervalAt((tick + 1) as Tick),
      intoTick: serverTime - schedule.timeOf(tick),
    };
  }

  /** Takes a change of tick rate, unless a later one has come first. */
  #setSchedule(schedule: Schedule): void {
    const { after } = schedule;
    if (!after || after.tick < (this.clock.schedule.after?.tick ?? 0)) return;
    this.clock.setSchedule(schedule);
    this.predictor.setSchedule(schedule);
    this.view.announceRate(schedule.timeOf(after.tick), schedule.intervalAt((after.tick + 1) as Tick));
  }

  /** Returns whether the anchor is the newest yet. */
  #receiveAnchor(now: Instant, anchor: Anchor): boolean {
    if (anchor.schedule) this.#setSchedule(clockSchedule(anchor.schedule));
    const isNewest = this.clock.anchor(now, anchor);
    if (isNewest) this.#readings.serverLag = anchor.serverLagMs;
    return isNewest;
  }

  /** The bootstrap is the state that comes with the welcome. It has no time, and is of no use after any other state. */
  #receiveBootstrap(now: Instant, packet: Snapshot): Arrival {
    if (this.#decoder.hasState) {
      this.#readings.counters.duplicateSnapshots += 1;
      return { accepted: false };
    }
    const snapshot = whole({ ...packet, anchor: undefined });
    const decoded = this.#decoder.decode(snapshot);
    if (decoded) this.#accept(now, decoded, snapshot);
    return { accepted: decoded !== undefined && this.#decoder.hasSharedStates };
  }

  /**
   * Makes a snapshot the newest state, for baselines, the view and prediction alike. The last two wait for the shared
   * states, since a game counts on those from its first frame.
   */
  #accept(now: Instant, decoded: DecodedSnapshot, snapshot: Whole<Snapshot>): void {
    this.#decoder.keep(now, decoded);
    this.#updates.oweReceipt(now);
    if (!this.#decoder.hasSharedStates) return;
    this.view.add(now, decoded, snapshot.unchangedUntilTick, this.clock.schedule);
    this.predictor.rebase(decoded, snapshot);
  }

  /** Adds a snapshot's events to the log, and returns whether they were new. */
  #log(now: Instant, snapshot: Whole<Snapshot>, info: SnapshotStats): boolean {
    const { counters } = this.#readings;
    const entry = logEntryOf(this.game, snapshot, info);
    const isNew = this.view.log.add(this.clock.serverTime(now), entry);
    if (!isNew) {
      counters.duplicateSnapshots += 1;
      return false;
    }
    if (info.repaired) counters.repairs += 1;
    else counters.snapshots += 1;
    for (const event of entry.events) this.predictor.expect(event);
    return true;
  }
}
