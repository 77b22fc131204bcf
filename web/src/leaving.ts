// What a client that has closed still has on the network.

import { type Leave, leaveTimeout } from "./engine/leave.ts";
import { type Connection, closeTimeout } from "./transport/conn.ts";

type Open = (url: string, signal: AbortSignal) => Promise<Connection>;

/** Ends a session over a connection of its own. If that fails, the session times out. It never rejects. */
export async function sendLeave(leave: Leave, open: Open): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), leaveTimeout);
  try {
    let answer: Uint8Array | undefined;
    do {
      const conn = await open(leave.url, limit.signal);
      answer = await exchange(conn, leave.envelope, limit.signal);
    } while (answer && leave.follow(answer));
  } catch {
    // The client has closed, so there is nobody to tell.
  }
  clearTimeout(timer);
}

/**
 * Sends one envelope, and returns the server's answer if there is one. It does not close sooner, since a server drops
 * the hello of a connection that has ended.
 */
async function exchange(conn: Connection, envelope: Uint8Array, limit: AbortSignal): Promise<Uint8Array | undefined> {
  const answer = await new Promise<Uint8Array | undefined>((resolve) => {
    limit.onabort = () => resolve(undefined);
    conn.onClose = () => resolve(undefined);
    conn.onReceive = (bytes, reliable) => {
      if (reliable && bytes.length) resolve(bytes);
    };
    conn.sendReliable(envelope);
  });
  conn.close();
  return answer;
}

/** The clients that have closed, and that a game's server may yet hear from. */
const leavers = new Set<{ address: string; gone: Promise<void> }>();

/** Notes that a game's server may hear from a closed client until `done` settles. It is waited for within a bound. */
export function trackLeaver(address: string, done: Promise<void>): void {
  const gone = new Promise<void>((resolve) => {
    const forget = () => {
      clearTimeout(timer);
      leavers.delete(leaver);
      resolve();
    };
    const timer = setTimeout(forget, closeTimeout);
    done.then(forget);
  });
  const leaver = { address, gone };
  leavers.add(leaver);
}

/** Waits for those of a game, so that an abandoned hello cannot come after a new one, and take its account or seat. */
export async function awaitLeavers(address: string): Promise<void> {
  for (const leaver of [...leavers]) {
    if (leaver.address === address) await leaver.gone;
  }
}
