import type { Epoch } from "../clock/domains.ts";
import type { Schedule } from "../clock/schedule.ts";
import { CloseError, messageOf } from "../errors.ts";
import { Game } from "../game/game.ts";
import type { Welcome } from "../wire/messages.ts";
import { clockSchedule } from "../wire/time.ts";
import { CAPABILITY_CLOCK_SYNC, MalformedError, VERSION } from "../wire/wire.ts";
import type { Service } from "./session.ts";

/**
 * Returns the game and the schedule of a welcome. The game is `known` if the schema is the same. It throws a CloseError
 * if the client cannot play with this server, and a MalformedError if the welcome makes no sense.
 */
export function readWelcome(
  epoch: Epoch,
  welcome: Welcome,
  known: Game | undefined,
): { game: Game; schedule: Schedule } {
  const { version, capabilities, schema, timeoutMs, heartbeatMs } = welcome;
  if (version !== VERSION) {
    throw new CloseError("version", `the server speaks protocol version ${version}, and the client ${VERSION}`);
  }
  if (!capabilities.includes(CAPABILITY_CLOCK_SYNC)) {
    throw new CloseError("capability", `the server lacks the capability ${CAPABILITY_CLOCK_SYNC}`);
  }
  const game = known?.schema === schema ? known : gameOf(schema);
  if (!epoch || !timeoutMs || !heartbeatMs) {
    throw new MalformedError("a welcome without an epoch, a timeout or a heartbeat");
  }
  return { game, schedule: clockSchedule(welcome.schedule) };
}

export function serviceOf({ isQueue, isRoomList }: Welcome): Service | undefined {
  if (isQueue) return "queue";
  return isRoomList ? "roomList" : undefined;
}

function gameOf(schema: string): Game {
  try {
    return new Game(schema);
  } catch (error) {
    throw new CloseError("schema", `the server's schema: ${messageOf(error)}`);
  }
}
