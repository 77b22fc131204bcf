import type { CloseCode } from "./protocol/goodbye.ts";

/** Says why a client was refused or has closed. The message is for people. */
export class CloseError extends Error {
  override readonly name = "CloseError";
  /** For programs. A server of a later release may send a code that the type does not list. */
  readonly code: CloseCode;

  constructor(code: CloseCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Says why a message or request was not sent, or has no reply. */
export class SendError extends Error {
  override readonly name = "SendError";
  /**
   * - "refused": the zone's handler returned an error, whose text is the message.
   * - "outcome_unknown": the request may or may not have taken effect. Either the session ended before the reply, or
   *   the zone could not give one, and the message says why.
   * - "not_joined": the client has closed.
   * - "not_synchronised": a stamp cannot be converted to network time yet.
   * - "backlog": too many reliable messages are waiting to be acknowledged.
   */
  readonly code: "refused" | "outcome_unknown" | "not_joined" | "not_synchronised" | "backlog";

  constructor(code: SendError["code"], message: string) {
    super(message);
    this.code = code;
  }
}

/** The text of whatever was thrown. */
export const messageOf = (error: unknown): string => (error as Error | undefined)?.message ?? `${error}`;
