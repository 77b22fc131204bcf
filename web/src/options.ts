import type { Game } from "./game/types.ts";
import type { Loose } from "./loose.ts";
import type { JoinOptions } from "./replica/options.ts";
import type { Tap } from "./replica/tap.ts";
import type { QueueStatus, WishOptions } from "./replica/wish.ts";
import type { SessionStorage } from "./storage.ts";
import type { TransportOptions } from "./transport/dial.ts";

/** The choices of `connect`. With no type parameter, they suit any game. All times are in milliseconds. */
export interface ConnectOptions<G extends Game = Loose> extends WishOptions<G>, JoinOptions, TransportOptions {
  /** What the server turns into an account. A function is called for each connection, so it can renew the token. */
  token?: string | (() => string | Promise<string>);
  /**
   * Frames a second, by a timer. With 0 the game calls `client.frame()` from its own loop. The default is
   * `requestAnimationFrame`, or 60 where there is none.
   */
  fps?: number;
  /** Where the session waits while the page reloads: `sessionStorage` unless set. With false, a reload joins anew. */
  storage?: SessionStorage | false;
  /**
   * Whether to go on with the session that an earlier page left in `storage`. The default is true. With `createRoom`, or
   * with other `joinData` than that session's, it is true only in a page that was reloaded or gone back to, and until
   * the player clicks or types there.
   */
  resume?: boolean;
  /**
   * As with `fetch`, an abort ends the joining, which rejects with the signal's reason, and after that it closes the
   * client. A session that was being resumed is kept for the next `connect`, unless it was back in its queue.
   */
  signal?: AbortSignal;
  /** From `client.suspend()`: the session to go on with. With the token of another account, the client gets a new one. */
  saved?: Uint8Array;
  /** Is called for each change of the client's standing in a queue, also while `connect` waits. */
  onQueue?: (status: QueueStatus) => void;
  /** Is given what a callback or a step function throws. The default reports it as the host does uncaught errors. */
  onError?: (error: unknown) => void;
  /** @internal */
  tap?: Tap;
}
