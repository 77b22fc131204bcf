import { maxRedirects } from "../protocol/hello.ts";
import { decode, encode, type Init } from "../wire/codec.ts";
import { ClientEnvelope, type Hello, ServerEnvelope } from "../wire/messages.ts";

/** Bounds all that a driver does for a {@link Leave}. */
export const leaveTimeout = 3000;

/**
 * Ends the session of a client that has closed between two connections, whose seat would otherwise be held until the
 * session timed out. A driver connects to `url`, sends `envelope`, and waits for an answer or the connection's end. It
 * does not try again.
 */
export class Leave {
  url: string;
  readonly envelope: Uint8Array;
  #redirects = 0;

  constructor(url: string, hello: Init<Hello>) {
    this.url = url;
    this.envelope = encode(ClientEnvelope, { hello: { ...hello, leave: true } });
  }

  /**
   * Whether the server's answer says that the session is on another server. `url` is then that server's. It throws if
   * the answer is malformed.
   */
  follow(answer: Uint8Array): boolean {
    const { redirect } = decode(ServerEnvelope, answer);
    if (!redirect?.url || redirect.moved || this.#redirects === maxRedirects) return false;
    this.#redirects += 1;
    this.url = redirect.url;
    return true;
  }
}
