import type { MessageSequence, SnapshotId } from "../clock/domains.ts";
import { toMillis } from "../protocol/hello.ts";
import type { Init } from "../wire/codec.ts";
import type { Hello, QueueStatus, Redirect, Resume, SavedSession, Welcome } from "../wire/messages.ts";
import { CAPABILITY_CLOCK_SYNC, VERSION } from "../wire/wire.ts";
import type { HeldState } from "./decoder.ts";
import type { Wish } from "./wish.ts";

/** What a client asks of the server, whatever it joins. */
export interface HelloOptions {
  /** From a generated module. With it, a server that has another schema refuses the client. */
  schemaHash?: string;
  /** From the same module. With them, a server that has only added events, messages or requests accepts it after all. */
  declarations?: string[];
  /** Asks how far ahead of the server an input may be. The default is the server's. */
  inputWindow?: number;
  /** Asks how long to wait for a missing snapshot before asking for it again. The default is the server's. */
  reorderGrace?: number;
}

/** How much of a session the game has been given. */
export interface Progress {
  readonly applied: SnapshotId;
  readonly delivered: MessageSequence;
  /** The state that the client holds, if there is any. */
  readonly held: HeldState | undefined;
}

/** Writes a client's hellos: who it is, where it wants to go, and how it proves its seat there. */
export class Greeter {
  #options: HelloOptions;
  /** These two let the server put one client's hellos in order, and tell them from another device's. */
  #clientId: number;
  #attempt = 0;
  /** Is set once the join that the caller asked for is over. Any later hello is the client's own doing. */
  #reconnecting = false;

  #wish: Wish;
  /** These three begin as the wish has them, and change as it is granted, or overruled by a move. */
  #zone: string;
  #mustExist: boolean;
  #quickMatch: boolean;
  #playerId = 0;
  /** The secret resumes a session, and the ticket starts one after a move. */
  #secret: Uint8Array | undefined;
  #ticket = "";
  #homeUrl = "";
  /** How far the log of a saved session had got, until the server has answered about that session. */
  #savedApplied: SnapshotId | undefined;
  #savedWasRefused = false;

  constructor(clientId: number, options: HelloOptions, wish: Wish) {
    this.#clientId = clientId;
    this.#options = options;
    this.#wish = wish;
    this.#zone = wish.zone;
    this.#mustExist = wish.mustExist;
    this.#quickMatch = wish.quickMatch;
  }

  get zone(): string {
    return this.#zone;
  }

  /** A quick match has led to the zone, and no move since. */
  get isQuickMatch(): boolean {
    return this.#quickMatch;
  }

  get playerId(): number {
    return this.#playerId;
  }

  /** The server at which the secret or the ticket holds, wherever attempts have led since. */
  get homeUrl(): string {
    return this.#homeUrl;
  }

  get canResume(): boolean {
    return this.#secret !== undefined;
  }

  /** Whether a server may be holding a place for the client. */
  get hasSeat(): boolean {
    return this.canResume || this.#ticket !== "";
  }

  /** The session to resume is one that another client saved. */
  get resumesSaved(): boolean {
    return this.#savedApplied !== undefined;
  }

  /** A saved session was over, or was another account's, so the server began a new one. */
  get savedWasRefused(): boolean {
    return this.#savedWasRefused;
  }

  /** Returns a new hello, without a token. */
  next(progress: Progress): Init<Hello> {
    const { schemaHash, declarations, inputWindow, reorderGrace } = this.#options;
    this.#attempt += 1;
    return {
      minVersion: VERSION,
      maxVersion: VERSION,
      capabilities: [CAPABILITY_CLOCK_SYNC],
      clientId: this.#clientId,
      attempt: this.#attempt,
      reconnecting: this.#reconnecting,
      schemaHash,
      declarations,
      ...this.#wish,
      zone: this.#zone,
      mustExist: this.#mustExist,
      quickMatch: this.#quickMatch,
      createRoom: this.#wish.createRoom && !this.#zone,
      ticket: this.#ticket,
      inputWindowMs: toMillis(inputWindow),
      reorderGraceMs: toMillis(reorderGrace),
      resume: this.#resume(progress),
    };
  }

  markReconnecting(): void {
    this.#reconnecting = true;
  }

  welcomed(welcome: Welcome, url: string): void {
    if (this.resumesSaved && !welcome.resumed) this.#savedWasRefused = true;
    this.#savedApplied = undefined;
    this.#reconnecting = true;
    this.#zone = welcome.zone;
    // A named zone that a restart has closed is to open again.
    this.#mustExist = welcome.isQueue || welcome.isRoomList;
    this.#playerId = welcome.playerId;
    this.#secret = welcome.resumeSecret;
    this.#ticket = "";
    this.#homeUrl = url;
  }

  /** Later hellos name the party that the queue has the client in. */
  queued({ party, partySize }: QueueStatus): void {
    this.#wish = { ...this.#wish, party, partySize };
  }

  redirected(to: Redirect, url: string): void {
    if (to.moved) {
      this.#reconnecting = true;
      this.#secret = undefined;
      this.#savedApplied = undefined;
      this.#ticket = "";
      this.#mustExist = false;
      this.#quickMatch = false;
    }
    this.#zone = to.zone || this.#zone;
    this.#ticket = to.ticket || this.#ticket;
    this.#homeUrl = url;
  }

  /** Returns the greeter's part of a saved session. */
  save(progress: Progress): Init<SavedSession> {
    // The state is not saved.
    const resume = this.#resume({ ...progress, held: undefined });
    return { zone: this.#zone, ticket: this.#ticket, resume, quickMatch: this.#quickMatch };
  }

  /** Takes over from the greeter of a suspended client. */
  restore({ zone, ticket, resume, quickMatch }: SavedSession, url: string): void {
    this.#mustExist &&= zone === this.#zone;
    this.#zone = zone || this.#zone;
    this.#quickMatch = this.#wish.quickMatch && quickMatch;
    this.#ticket = ticket;
    this.#homeUrl = url;
    this.#secret = resume?.secret;
    this.#savedApplied = resume?.appliedSnapshotId;
    this.#attempt = Math.max(this.#attempt, resume?.attempt ?? 0);
  }

  #resume({ applied, delivered, held }: Progress): Init<Resume> | undefined {
    if (!this.#secret) return undefined;
    // A session that another client saved shares nothing with the one whose state this client holds.
    const state = this.resumesSaved ? undefined : held;
    return {
      secret: this.#secret,
      appliedSnapshotId: this.#savedApplied ?? applied,
      deliveredMessageSequence: delivered,
      attempt: this.#attempt,
      holdsState: state !== undefined,
      ...state,
    };
  }
}
