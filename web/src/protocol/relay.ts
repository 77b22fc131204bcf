import type { Game, Input } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import { Reader } from "../state/bits.ts";
import { malformedField } from "../state/faults.ts";
import { enforce } from "../state/input.ts";
import type { Layout, Row } from "../state/layout.ts";
import { copyOf, readDelta } from "../state/record.ts";
import { isProvisional } from "../state/type.ts";
import { MalformedError } from "../wire/wire.ts";

const countBits = 4;
/** The most ticks for which a client holds an input back from its prediction. */
export const maxInputDelay = 2 ** countBits - 1;
/** Bounds the members whose inputs a snapshot has. */
const maxRelayedMembers = 4096;

/** What a snapshot says of the inputs that steer one member of the world step. */
export interface Relayed {
  readonly input: Input;
  /** The input of the snapshot's tick, and then those that wait for the ticks after it. */
  readonly records: readonly Row[];
}

/** The relayed inputs of one snapshot. */
export type Relay = ReadonlyMap<EntityId, Relayed>;

/** Unpacks a relay, or throws a MalformedError. No bytes are no members. */
export function readRelay(game: Game, bytes: Uint8Array): Relay {
  const relay = new Map<EntityId, Relayed>();
  if (!bytes.length) return relay;
  const r = new Reader(bytes);
  let id = 0;
  for (let gap = r.uint(); gap !== 0; gap = r.uint()) {
    id += gap;
    const index = r.uint();
    const input = game.inputs.at(index);
    if (!input) throw new MalformedError(`relayed input type ${index}, and the game has ${game.inputs.length}`);
    if (relay.size === maxRelayedMembers) {
      throw new MalformedError(`relayed inputs for more than ${maxRelayedMembers} entities`);
    }
    if (isProvisional(id)) throw new MalformedError("relayed inputs for an entity whose ID is too large");
    relay.set(id, { input, records: readRecords(r, input.relayed) });
  }
  r.finish();
  return relay;
}

function readRecords(r: Reader, layout: Layout): Row[] {
  const count = r.bits(countBits) + 1;
  const records: Row[] = [];
  while (records.length < count) {
    const record = copyOf(layout, records.at(-1) ?? layout.zero);
    readDelta(layout, r, record);
    const bad = layout.leaves.find((f) => !f.blob && !Number.isFinite(record.nums[f.slot]));
    if (bad) throw malformedField(bad.path, "is NaN or infinite");
    enforce(layout, record);
    records.push(record);
  }
  return records;
}
