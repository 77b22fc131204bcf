import type { Off } from "./client.ts";
import { Driver } from "./driver.ts";
import type { CloseError } from "./errors.ts";
import type { AnyGame, Game } from "./game/types.ts";
import type { Loose } from "./loose.ts";
import type { ConnectOptions } from "./options.ts";
import type { Room } from "./replica/finding.ts";
import { readWish } from "./replica/wish.ts";
import { parseURL } from "./transport/address.ts";

/** The choices of `listRooms`, which mean what they do for `connect`. */
export type ListOptions<G extends Game = Loose> = Pick<
  ConnectOptions<G>,
  "filter" | "token" | "signal" | "giveUpAfter" | "onError" | "transport" | "WebSocket" | "schemaHash" | "declarations"
>;

/** Where a list stands with its server. While it is "reconnecting", it keeps the rooms that it had. */
export type ListStatus = "browsing" | "reconnecting" | "closed";

/**
 * Follows the listed rooms of the game at `url`, without joining any. It resolves with the first list, and rejects with a
 * {@link CloseError}. Callbacks that are added before the next `await` are called for that list too.
 */
export async function listRooms<G extends Game = AnyGame>(
  url: string | URL,
  options: ListOptions<G> = {},
): Promise<RoomList<G>> {
  const wish = readWish({ browse: true, filter: options.filter });
  options.signal?.throwIfAborted();
  const driver = new Driver(parseURL(url), wish, { ...options, fps: 0 });
  await driver.untilOrAborted(() => driver.replica.status === "browsing");
  driver.handOver();
  return new RoomList<G>(driver);
}

/** The listed rooms that fit a filter, kept up to date until it is closed. It reconnects by itself. */
export class RoomList<G extends Game = AnyGame> {
  #driver: Driver;

  /** @internal */
  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** At most 100, in order of name. It is the same array until it changes. */
  get rooms(): readonly Room<G>[] {
    return this.#driver.replica.listed.rooms;
  }

  /** Whether other rooms fit the filter too. The fullest of those that have a seat are the ones shown. */
  get more(): boolean {
    return this.#driver.replica.listed.more;
  }

  get status(): ListStatus {
    return this.#driver.replica.status as ListStatus;
  }

  /** Why the list has closed, if it has. */
  get error(): CloseError | undefined {
    return this.#driver.replica.ended;
  }

  /** Adds a callback for each change of {@link rooms} or {@link more}. */
  onChange(f: () => void): Off {
    return this.#driver.replica.callbacks.onRooms.add(f);
  }

  /** Adds a callback for each change of status. */
  onStatus(f: (status: ListStatus) => void): Off {
    return this.#driver.replica.callbacks.onStatus.add((status) => f(status as ListStatus));
  }

  /** Stops following the rooms. */
  close(): void {
    this.#driver.close();
  }
}
