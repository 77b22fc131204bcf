// Turns the snapshots of the wire into what the view's log keeps.

import type { Instant, NetworkTime, Tick } from "../clock/domains.ts";
import type { Game } from "../game/game.ts";
import type { GameEvent } from "../scene/scene.ts";
import type { DecodedSnapshot } from "../scene/snapshot.ts";
import type { SnapshotStats } from "../stats.ts";
import { emptyMessage } from "../wire/codec.ts";
import { Anchor, type Heartbeat, InputReport, type Snapshot } from "../wire/messages.ts";
import { MalformedError } from "../wire/wire.ts";
import { timeOf } from "./serverclock.ts";
import type { LogEntry } from "./view/view.ts";

/** A snapshot or heartbeat in which the parts that the server left out are zero. */
export type Whole<T> = T & { anchor: Anchor; inputs: InputReport };

export function whole<T extends Snapshot | Heartbeat>(packet: T): Whole<T> {
  return {
    ...packet,
    anchor: packet.anchor ?? emptyMessage(Anchor),
    inputs: packet.inputs ?? emptyMessage(InputReport),
  };
}

/** The last tick for which the server had stepped the player, as of a snapshot or heartbeat. */
export function steppedTick({ anchor, inputs }: Whole<unknown>): number {
  return Math.max(0, anchor.serverTickId - inputs.openTicks);
}

/** Describes a snapshot as if its state had come too late to be used. */
export function describe(now: Instant, { snapshotId, anchor }: Whole<Snapshot>, bytes: number): SnapshotStats {
  const tick = anchor.serverTickId;
  return { id: snapshotId, tick, time: timeOf(anchor), arrivedAt: now, bytes, entities: 0, repaired: false };
}

export function countEntities(game: Game, { viewed }: DecodedSnapshot): number {
  const kinds = game.kinds.filter((kind) => kind.mode !== "shared");
  return kinds.reduce((count, kind) => count + viewed.tables[kind.index].ids.length, 0);
}

/** Decodes a snapshot's events, or throws a MalformedError. */
export function logEntryOf(game: Game, snapshot: Whole<Snapshot>, info: SnapshotStats): LogEntry {
  const events = snapshot.events.map((event): GameEvent => {
    const payload = game.events.at(event.type);
    if (!payload) throw new MalformedError(`event type ${event.type}, and the game has ${game.events.length}`);
    const when = {
      tick: Math.max(0, info.tick - event.ageTicks) as Tick,
      time: (info.time - event.ageNs / 1e6) as NetworkTime,
      revision: event.revision,
      predicted: false,
    };
    // It is checked now, so that unpacking it for a callback cannot fail.
    payload.codec.unmarshal(event.payload);
    const stepTick = event.predictable ? Math.max(0, when.tick - event.lateTicks) : 0;
    return { payload, bytes: Uint8Array.from(event.payload), when, stepTick };
  });
  return { type: "snapshot", info, stepped: steppedTick(snapshot), fullSync: snapshot.fullSync, events };
}
