import type { LeadOptions } from "../clock/lead.ts";
import type { GeneratedSteps } from "../game/functions.ts";
import type { Options as ViewOptions } from "../playout/types.ts";
import type { ConnectionOptions } from "./connection.ts";
import type { HelloOptions } from "./greeter.ts";
import type { OnError } from "./listeners.ts";

/** How a client joins, and how it keeps time. */
export interface JoinOptions extends HelloOptions {
  /** How the render clock chooses its delay. */
  view?: ViewOptions;
  /** How far inputs run ahead of the server. */
  lead?: LeadOptions;
  /** Ends the attempts to reconnect. The default is two minutes. */
  giveUpAfter?: number;
  /** From `tactus generate`: the steps by their input, the motions by their kind, and the world step. */
  steps?: GeneratedSteps;
  /** From the same module. If the server's differs, prediction is off and `onOutdated` is called. */
  stepsHash?: string;
}

/** What a driver gives a replica. */
export interface Host extends Omit<ConnectionOptions, "giveUpAfter"> {
  /** Is random, and new for each replica. */
  readonly clientId: number;
  readonly onError: OnError;
  /** Tells the game's developer of something that the game does not handle. */
  readonly warn: (text: string) => void;
}
