import type { Epoch } from "../clock/domains.ts";
import { CloseError, messageOf } from "../errors.ts";
import type { Welcome } from "../wire/messages.ts";
import { clockSchedule } from "../wire/time.ts";
import { CAPABILITY_CLOCK_SYNC, MalformedError, VERSION } from "../wire/wire.ts";
import { flushMail, resetMail, resumeMail } from "./correspondence.ts";
import { type Game, gameOf } from "./game.ts";
import { Mirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";
import { newControl, restart } from "./sampler.ts";
import { leave } from "./view.ts";

const baselineWindow = 256;

/** Enters a world, or goes on in the old one. A welcome that is refused throws, and changes nothing. */
export function receiveWelcome(r: Replica, epoch: Epoch, welcome: Welcome): void {
  const { link, world: old } = r;
  const game = checkWelcome(r, welcome);
  const schedule = clockSchedule(welcome.schedule);
  const inSession = old && link.applied === undefined;
  if (link.welcomed || !epoch || !welcome.timeoutMs || !welcome.heartbeatMs) {
    throw new MalformedError("a second welcome, or one without an epoch, a timeout or a heartbeat");
  }
  if (welcome.resumed && (!link.secret || (inSession && old.epoch !== epoch))) {
    throw new MalformedError("a welcome resumes an unknown session");
  }

  if (game !== r.game) {
    r.game = game;
    r.controls = game.inputs.map(newControl);
  }
  if (old) r.counters.reconnects++;
  if (!welcome.resumed || !inSession) {
    // The game first hears the rest of the old world's events, and that its entities have left.
    if (old) r.calls.push(() => leave(old));
    r.world = new Mirror(r, epoch, schedule, welcome.appliedSnapshotId);
    r.tell(r.onEnter, "");
  }
  if (welcome.resumed) resumeMail(r, welcome);
  else if (link.secret) {
    resetMail(r);
    missed(r);
  }

  const w = r.world;
  w.setSchedule(schedule);
  w.grace = welcome.reorderGraceMs;
  w.uplink.heartbeat = welcome.heartbeatMs;
  w.baselineWindow = Math.min(welcome.baselineWindow || baselineWindow, 16 * baselineWindow);
  w.decoded = [];
  restart(w, welcome.acknowledgedSequence);

  link.welcomed = true;
  link.homeUrl = link.url;
  link.watchdog?.answered();
  link.savedRefused ||= link.applied !== undefined && !welcome.resumed;
  link.greeter.reconnecting = true;
  link.timeout = welcome.timeoutMs;
  link.attempts = link.redirects = 0;
  link.zone = welcome.zone;
  link.playerId = welcome.playerId;
  link.secret = welcome.resumeSecret;
  link.applied = undefined;
  link.ticket = "";
  link.otherUrls = welcome.otherUrls;
  r.mail.outbox.rewind();
  flushMail(r);
}

function checkWelcome(r: Replica, { version, capabilities, schema }: Welcome): Game {
  if (version !== VERSION) {
    throw new CloseError("version", `the server speaks protocol version ${version}, and the client ${VERSION}`);
  }
  if (!capabilities.includes(CAPABILITY_CLOCK_SYNC)) {
    throw new CloseError("capability", `the server lacks the capability ${CAPABILITY_CLOCK_SYNC}`);
  }
  try {
    return r.game?.schema === schema ? r.game : gameOf(schema);
  } catch (error) {
    throw new CloseError("schema", `the server's schema: ${messageOf(error)}`);
  }
}

export function missed(r: Replica): void {
  r.counters.fullSyncs++;
  r.tell(r.onMissed, "");
}
