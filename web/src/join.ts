import { Driver } from "./driver.ts";
import { CloseError } from "./errors.ts";
import type { ConnectOptions } from "./options.ts";
import { isJoined } from "./replica/callbacks.ts";
import { readWish } from "./replica/wish.ts";
import { SessionStore } from "./storage.ts";
import { addressOf } from "./transport/address.ts";

/** Resolves with a driver that is playing or in a queue, by the session that an earlier page has stored if that will do. */
export async function join(game: URL, options: ConnectOptions): Promise<Driver> {
  const wish = readWish(options);
  const store = new SessionStore(addressOf(game), wish, options);
  const { signal } = options;

  const attempt = async (saved?: Uint8Array): Promise<Driver> => {
    signal?.throwIfAborted();
    const driver = new Driver(game, wish, options, store, saved);
    const { replica } = driver;
    await driver.untilOrAborted(() => isJoined(replica.status));
    if (replica.status === "browsing") {
      driver.close();
      throw new CloseError("no_zone", `${wish.zone} is the list of rooms, and no room`);
    }
    // The stored session was refused, so this may be another account. It must not start in the zone that the old one had
    // moved to.
    if (!options.saved && replica.seat.savedWasRefused && !store.asksFor(replica.seat)) {
      driver.close();
      return attempt();
    }
    return driver;
  };

  signal?.throwIfAborted();
  const stored = options.saved ? undefined : store.takeForConnect();
  if (!stored) return attempt(options.saved);
  return attempt(stored).catch((why) => {
    signal?.throwIfAborted();
    if (["unreachable", "timeout", "unavailable"].includes(why.code)) {
      // The server has not said that the session is over, so it is kept for the page's next attempt.
      store.putBack(stored);
      throw why;
    }
    if (why.code === "kicked") throw why;
    // The refusal was about the old session, whose room may have closed since. What the page asks for may still work.
    return attempt();
  });
}
