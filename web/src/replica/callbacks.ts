import type { Instant } from "../clock/domains.ts";
import type { EntityId } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import type { Change, Occurrence } from "../scene/scene.ts";
import type { SnapshotStats } from "../stats.ts";
import { Listeners, type OnError } from "./listeners.ts";
import type { QueueStatus } from "./wish.ts";

/** Where a client stands with its server. One that is on its way to another zone is "reconnecting". */
export type Status = "connecting" | "playing" | "queued" | "reconnecting" | "closed";

/** A replica may also be following the list of rooms. */
export type ReplicaStatus = Status | "browsing";

/** Whether a client of this status is in a zone, and has what it came for. */
export const isJoined = (status: ReplicaStatus): boolean => ["playing", "queued", "browsing"].includes(status);

/** The time that a message carries. It is zero for a message with no stamp. */
export interface Stamp {
  /** On the client's own clock, that of `performance.now()`. */
  at: Instant;
  /** How long ago that was. */
  age: number;
}

/** The game's callbacks, and the calls of them that wait for a frame or a dispatch. They outlive a session. */
export class Callbacks {
  readonly onError: OnError;
  readonly onStatus: Listeners<[ReplicaStatus]>;
  /** The view has taken the server's last state, and the client is about to say that it has closed. */
  readonly onFinalState: Listeners<[]>;
  readonly onInput: Listeners<[]>;
  readonly onEnter: Listeners<[]>;
  readonly onLoaded: Listeners<[]>;
  readonly onMissed: Listeners<[]>;
  readonly onRooms: Listeners<[]>;
  readonly onQueue: Listeners<[QueueStatus]>;
  readonly onSnapshot: Listeners<[SnapshotStats]>;
  readonly onArrival: Listeners<[SnapshotStats]>;
  readonly onChange: Listeners<[Change, Loose]>;
  readonly onCorrection: Listeners<[id: EntityId, size: number]>;
  readonly onEvent: Listeners<[Loose, Occurrence]>;
  readonly onWithdrawn: Listeners<[Loose, Occurrence]>;
  readonly onMessage: Listeners<[Loose, Stamp]>;
  /** In the order in which their causes arrived. */
  #queue: ((now: Instant) => void)[] = [];

  constructor(onError: OnError) {
    this.onError = onError;
    this.onStatus = new Listeners(onError);
    this.onFinalState = new Listeners(onError);
    this.onInput = new Listeners(onError);
    this.onEnter = new Listeners(onError);
    this.onLoaded = new Listeners(onError);
    this.onMissed = new Listeners(onError);
    this.onRooms = new Listeners(onError);
    this.onQueue = new Listeners(onError);
    this.onSnapshot = new Listeners(onError);
    this.onArrival = new Listeners(onError);
    this.onChange = new Listeners(onError);
    this.onCorrection = new Listeners(onError);
    this.onEvent = new Listeners(onError);
    this.onWithdrawn = new Listeners(onError);
    this.onMessage = new Listeners(onError);
  }

  /** How many calls are queued. */
  get backlog(): number {
    return this.#queue.length;
  }

  /** Queues a call, which is given the time at which it runs. */
  later(call: (now: Instant) => void): void {
    this.#queue.push(call);
  }

  queueStatus(status: ReplicaStatus): void {
    this.later(() => this.onStatus.call(status));
  }

  /** Runs the queued calls, and any that they queue. */
  runQueued(now: Instant): void {
    while (this.#queue.length) {
      const call = this.#queue.shift()!;
      call(now);
    }
  }
}
