// A client that has closed may still have packets on their way. This file sends them, and makes new clients wait for them.

import type { Conn } from "./protocol/conn.ts";
import { type Leave, leaveTimeout } from "./replica/leave.ts";
import { closeTimeout } from "./transport/conn.ts";

type Open = (url: string, signal: AbortSignal) => Promise<Conn>;

/** Ends a session over a connection of its own. If that fails, the session times out. It never rejects. */
export async function sendLeave(leave: Leave, open: Open): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), leaveTimeout);
  try {
    let redirected = true;
    while (redirected) {
      const conn = await open(leave.url, limit.signal);
      const answer = await exchange(conn, leave.envelope, limit.signal);
      redirected = answer !== undefined && leave.follow(answer);
    }
  } catch {
    // The client has closed, so there is nobody to tell.
  }
  clearTimeout(timer);
}

/**
 * Sends one envelope, and returns the server's answer if there is one. It does not close sooner, since a server drops
 * the hello of a connection that has ended.
 */
async function exchange(conn: Conn, envelope: Uint8Array, limit: AbortSignal): Promise<Uint8Array | undefined> {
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

/** Notes that a game's server may hear from a closed client until `done` settles, or for `closeTimeout` at most. */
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

/** Waits for a game's closed clients, so that an abandoned hello cannot arrive after a new one and take its seat. */
export async function awaitLeavers(address: string): Promise<void> {
  for (const leaver of [...leavers]) {
    if (leaver.address === address) await leaver.gone;
  }
}
