import type { InputSequence, Tick } from "../../clock/domains.ts";
import type { Game, Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import { type Relay, readRelay } from "../../protocol/relay.ts";
import { type DecodedSnapshot, emptySnapshot } from "../../scene/snapshot.ts";
import { isProvisional } from "../../state/type.ts";
import type { InputReport, Snapshot, Spawn } from "../../wire/messages.ts";
import { MalformedError } from "../../wire/wire.ts";
import { maxEffects } from "./bodies.ts";

/** Bounds the entities that are known to have entered the view between two frames. The rest read as spawned. */
const maxEntered = 4096;

/** What prediction needs of a snapshot besides its state. */
export type BasePacket = Pick<Snapshot, "relayedInputs" | "spawns"> & { inputs: InputReport };

/** An entity that a predicted step has spawned on the server, in a tick. */
export interface ServerSpawn {
  readonly kind: Kind;
  readonly id: EntityId;
  readonly tick: number;
}

/** The server's newest state, from which prediction starts. Only its own methods change it. */
export class Base {
  snapshot: DecodedSnapshot;
  /** The newest that is known to have this state. It is later than the snapshot's in a quiet zone. */
  tick = 0;
  /** The last tick for which the server had the player's input. */
  stepped = 0;
  /** The last input that it had run. */
  acked = 0 as InputSequence;
  relay: Relay = new Map();

  /** Holds until prediction has started again from it. Until then, `spawns` and `entered` gather what snapshots name. */
  isNew = false;
  readonly spawns: ServerSpawn[] = [];
  readonly entered = new Set<EntityId>();
  /** The newest spawn that any snapshot has named. Each is named until the server has a receipt. */
  #lastSpawn = 0;
  #game: Game;

  constructor(game: Game) {
    this.#game = game;
    this.snapshot = emptySnapshot(game);
  }

  /** Takes a newer snapshot, or throws a MalformedError. `hold` must follow. */
  replace(snapshot: DecodedSnapshot, packet: BasePacket): void {
    this.relay = readRelay(this.#game, packet.relayedInputs);
    for (const spawn of packet.spawns) this.#addSpawn(snapshot.tick, spawn);
    for (const id of snapshot.entered) {
      if (this.entered.size < maxEntered) this.entered.add(id);
    }
    this.snapshot = snapshot;
  }

  /** Says that the state held at a tick. The server is believed to wait for an input for at most `horizon` ticks. */
  hold(tick: Tick, report: InputReport, horizon: number): void {
    if (tick < this.tick) return;
    this.tick = tick;
    this.stepped = Math.max(0, tick - Math.min(report.openTicks, horizon));
    this.acked = report.acknowledgedSequence;
    this.isNew = true;
  }

  markUsed(): void {
    this.isNew = false;
    this.spawns.length = 0;
    this.entered.clear();
  }

  #addSpawn(tick: Tick, { entity: id, kind: index, ageTicks }: Spawn): void {
    const kind = this.#game.kinds.at(index);
    if (!kind || isProvisional(id)) {
      throw new MalformedError(`a spawn of kind ${index} with the ID ${id}, which the game cannot have`);
    }
    if (id > this.#lastSpawn && this.spawns.length < maxEffects) {
      this.spawns.push({ kind, id, tick: Math.max(0, tick - ageTicks) });
    }
    this.#lastSpawn = Math.max(this.#lastSpawn, id);
  }
}
