import { toUtf8 } from "../bytes.ts";
import { CloseError, messageOf } from "../errors.ts";
import type { Fields, Game, QueueName } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import { maxData, queueZone, roomListZone } from "../protocol/services.ts";
import { toJson } from "../state/json.ts";

/** What a client asks to join, and as whom. Of `zone`, `room`, `quickMatch` and `queue`, it gives one at most. */
export interface WishOptions<G extends Game = Loose> {
  /** A zone's name or a room code. A named zone opens if need be. Without one, the server's default zone. */
  zone?: string;
  /** Without a `zone`, asks for a new one under a fresh room code, which `client.zone` then gives. */
  createRoom?: boolean;
  /** A code as a player typed it, or the name of a listed room. Unlike `zone`, it never opens a zone. */
  room?: string;
  /**
   * Asks for a seat in the fullest listed room that fits `filter`, or else in a new one. With `params` and no filter, it
   * takes only a room that has the same parameters.
   */
  quickMatch?: boolean;
  /** A queue to wait in, alone or with a `party`. `connect` resolves once the match has begun, and `signal` cancels. */
  queue?: QueueName<G>;
  /** Keeps friends together in a queue. Each gives the same code and size, and the queue waits until all have come. */
  party?: { code: string; size: number };
  /** The fields that a room's listing must have. */
  filter?: Fields<G, "listing">;
  /** Only watches a `zone` or a `room`, which must be open. */
  spectate?: boolean;
  /** Goes to each zone that the client joins. A field that is left out is zero, or as near to that as its range allows. */
  joinData?: Fields<G, "joinData">;
  /** Those of a room that `createRoom` or `quickMatch` opens. */
  params?: Fields<G, "params">;
  /**
   * Joins no game, and follows the listed rooms.
   * @internal
   */
  browse?: boolean;
}

/** Where a client stands in a queue. */
export interface QueueStatus {
  /** How many players are in the queue. */
  readonly waiting: number;
  /** How many of the client's party have not come. */
  readonly missing: number;
  /** A match has been found, and begins if all its players answer. */
  readonly found: boolean;
}

/** A client's options as its hellos have them. It keeps nothing that the game could change later. */
export interface Wish {
  /** The one to name in the first hello. */
  readonly zone: string;
  /** A game that has no such room, queue or list must refuse the client, and not open a zone of that name. */
  readonly mustExist: boolean;
  readonly createRoom: boolean;
  readonly quickMatch: boolean;
  readonly spectate: boolean;
  readonly party: string;
  readonly partySize: number;
  /** These three are JSON, or empty. */
  readonly joinData: string;
  readonly params: string;
  readonly filter: string;
}

/** Checks a client's options. It throws a CloseError that names the first thing that makes no sense. */
export function readWish(options: WishOptions): Wish {
  const fault = faultOf(options);
  if (fault) throw new CloseError("invalid", fault);
  const { zone, party } = options;
  const existing = existingZoneOf(options);
  return {
    zone: existing || zone || "",
    mustExist: !!existing,
    createRoom: !!options.createRoom,
    quickMatch: !!options.quickMatch,
    spectate: !!options.spectate,
    party: party?.code ?? "",
    partySize: Math.min(party?.size ?? 0, 2 ** 31 - 1),
    joinData: dataOf(options, "joinData"),
    params: dataOf(options, "params"),
    filter: dataOf(options, "filter"),
  };
}

/** The zone that a client names, if that must be open already. */
function existingZoneOf({ browse, queue, room }: WishOptions): string | undefined {
  if (browse) return roomListZone;
  return queue ? queueZone(queue) : room;
}

function faultOf(options: WishOptions): string | undefined {
  const { zone, createRoom, room, quickMatch, queue, browse, party, spectate, params, filter } = options;
  const ways = { [zone ? "zone" : "createRoom"]: zone || createRoom, room, quickMatch, queue, browse };
  const given = Object.entries(ways).flatMap(([name, isSet]) => (isSet ? [name] : []));
  if (given.length > 1) return `the options ${given.join(" and ")} do not go together`;
  if (room && !room.trim()) return "the option room is only spaces";
  if (params && !createRoom && !quickMatch) return "the option params goes only with createRoom or quickMatch";
  if (filter && !quickMatch && !browse) return "the option filter goes only with quickMatch";
  if (party && !queue) return "the option party goes only with queue";
  if (party && !(Number.isInteger(party.size) && party.size >= 0)) return "the size of a party must be a whole number";
  if (spectate && (createRoom || quickMatch || queue)) return "the option spectate goes only with zone or room";
  return undefined;
}

function dataOf(options: WishOptions, name: "joinData" | "params" | "filter"): string {
  const value = options[name];
  if (value === undefined || value === null) return "";
  try {
    const text = toJson(value, name);
    const size = toUtf8(text).length;
    if (size > maxData) throw new RangeError(`${name} is ${size} bytes as JSON, and the limit is ${maxData}`);
    return text;
  } catch (error) {
    throw new CloseError("invalid", messageOf(error));
  }
}
