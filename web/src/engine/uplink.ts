import type { Instant, SnapshotId } from "../clock/domains.ts";
import { CloseError } from "../errors.ts";
import { encode, type Init } from "../wire/codec.ts";
import { ClientEnvelope, type Pong } from "../wire/messages.ts";
import { joinTime } from "../wire/time.ts";
import { MAX_DATAGRAM } from "../wire/wire.ts";
import { batch } from "./batch.ts";
import { lose, never } from "./connect.ts";
import type { Mirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";

const pingsKept = 32;
// The next input is expected within a tick and a frame. If it does not come, frames have stopped.
const frameAllowance = 50;
const longestInputWait = 200;

/**
 * What a client owes the server besides inputs: receipts and pings. While inputs flow they ride along, so that there
 * is one packet a tick.
 */
export class Uplink {
  heartbeat = 0;
  sentAt = -Infinity;
  inputAt = -Infinity;
  /** Since when the server has not been told of the newest snapshot. */
  receiptAt = Infinity;
  /** When the next gap expires. */
  gapAt = Infinity;
  lastPing = 0;
  /** By ID, wrapping round. */
  pings: ({ id: number; at: Instant } | undefined)[] = [];
}

/** When the driver should next call `poll` and `dialDue`. */
export function deadline({ link, world }: Replica): Instant {
  if (!link.conn) return link.nextDialAt() as Instant;
  return Math.min(link.nextDialAt(), link.heardAt + link.timeout, link.welcomed ? updateAt(world) : never) as Instant;
}

/** Notices a lost connection, and sends what cannot wait for the next input. */
export function poll(r: Replica, now: Instant): void {
  const { link } = r;
  r.advance(now);
  if (link.conn && r.now >= link.heardAt + link.timeout) {
    lose(r, new CloseError("timeout", `nothing came from the server for ${link.timeout / 1000}s`));
  } else if (link.welcomed && r.now >= updateAt(r.world)) sendUpdate(r, false);
}

function updateAt({ uplink: u, estimator, predictor }: Mirror): number {
  const due = Math.min(u.receiptAt, u.gapAt, estimator.nextPing(), u.sentAt + u.heartbeat);
  return Math.max(due, u.inputAt + Math.min(predictor.pacer.interval() + frameAllowance, longestInputWait));
}

/** Sends a receipt, a ping if one is due and, if asked, the inputs that are not yet acknowledged. */
export function sendUpdate(r: Replica, withInputs: boolean): void {
  const { link, now, world: w } = r;
  const { uplink: u, estimator } = w;
  if (!link.welcomed || (withInputs && link.conn!.congested)) return;
  const out: Init<ClientEnvelope> = {};
  if (withInputs) {
    out.inputBatch = batch(w.sampler);
    u.inputAt = now;
  }
  u.receiptAt = u.gapAt = never;
  u.sentAt = now;
  if (w.decoded.length) {
    const server = w.serverNow();
    const [missingSnapshotIds, expires] = w.stage.missing(server, w.grace);
    const newestSnapshotId = w.newest.id;
    const acknowledgedSnapshotId = Math.min(w.stage.floor, newestSnapshotId) as SnapshotId;
    out.receipt = { acknowledgedSnapshotId, newestSnapshotId, missingSnapshotIds };
    if (expires < Infinity) u.gapAt = now + Math.max(expires - server, 1);
  }
  if (now >= estimator.nextPing()) {
    const id = (u.lastPing % (2 ** 14 - 1)) + 1;
    u.lastPing = id;
    u.pings[id % pingsKept] = { id, at: now };
    out.ping = { pingId: id, clockOffsetUs: Math.trunc(estimator.stats().offset * 1000) };
    estimator.pinged(now);
    link.watchdog?.pinged(now);
  }
  for (const tap of r.taps) tap.updating?.(now, out, estimator.stats());
  send(r, false, out);
}

export function receivePong({ uplink: { pings }, estimator, r }: Mirror, pong: Pong): void {
  r.link.watchdog?.ponged();
  const sent = pings[pong.pingId % pingsKept];
  if (sent?.id !== pong.pingId) return;
  const received = joinTime(pong.receivedAtNetworkTimeMs, pong.receivedAtNetworkTimeNs);
  estimator.exchange({ sent: sent.at, arrived: r.now, held: pong.heldUs / 1000, received });
  pings[pong.pingId % pingsKept] = undefined;
}

/** Sends an envelope on the connection, which must be there. */
export function send(r: Replica, reliable: boolean, out: Init<ClientEnvelope>): void {
  const conn = r.link.conn!;
  const packet = encode(ClientEnvelope, { epoch: r.world?.epoch, ...out });
  r.counters.packetsOut++;
  r.counters.bytesOut += packet.length;
  for (const tap of r.taps) tap.envelope?.("out", packet, conn.kind);
  if (reliable || packet.length > MAX_DATAGRAM) conn.sendReliable(packet);
  else conn.sendDatagram(packet);
  r.counters.droppedDatagrams += conn.droppedDatagrams;
  conn.droppedDatagrams = 0;
}
