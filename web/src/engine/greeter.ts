import type { Init } from "../wire/codec.ts";
import type { Hello } from "../wire/messages.ts";
import { CAPABILITY_CLOCK_SYNC, VERSION } from "../wire/wire.ts";

/** Marks each hello of one client, so that the server can put them in order and tell them from another device's. */
export class Greeter {
  readonly clientId: number;
  /** Of the newest hello. */
  attempt = 0;
  /** Is set once the join that the caller asked for is over. Any later hello is the client's own doing. */
  reconnecting = false;

  constructor(clientId: number) {
    this.clientId = clientId;
  }

  /** Returns the start of a new hello. */
  next(): Init<Hello> {
    this.attempt++;
    return {
      minVersion: VERSION,
      maxVersion: VERSION,
      capabilities: [CAPABILITY_CLOCK_SYNC],
      clientId: this.clientId,
      attempt: this.attempt,
      reconnecting: this.reconnecting,
    };
  }
}
