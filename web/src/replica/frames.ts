import type { Instant } from "../clock/domains.ts";
import type { Game, Input } from "../game/game.ts";
import type { ViewClaim } from "../protocol/batch.ts";
import { Controls, Fades } from "./predict/predictor.ts";
import type { Session } from "./session.ts";

/** Runs the frames of a replica's sessions, by what the game has set. That outlives a session. */
export class Frames {
  readonly fades = new Fades();
  predicts = true;
  /** Chooses between the render clock and drawing each snapshot as it arrives. */
  interpolates = true;
  #game: Game | undefined;
  /** Is there once there is a game. */
  #controls!: Controls;
  #at: Instant;

  constructor(now: Instant) {
    this.#at = now;
  }

  /** When the newest frame began. Packets may have been handled since. */
  get at(): Instant {
    return this.#at;
  }

  /** Takes the game of a new session. What was set stays, unless its inputs differ. */
  use(game: Game): void {
    if (!this.#game?.hasSameInputs(game)) this.#controls = new Controls(game);
    this.#game = game;
  }

  /** Sets what the coming ticks will sample. If it throws, the input stays as it was. */
  setInput(input: Input, value: unknown, view: ViewClaim): void {
    this.#controls.set(input, value, view);
  }

  /** Begins a frame. Its time never goes back. */
  begin(at: Instant): void {
    this.#at = Math.max(this.#at, at) as Instant;
  }

  /** Samples and predicts the inputs that are due, and returns whether there were any. */
  runTicks({ predictor, clock, view }: Session, playing: boolean, stepsAreOutdated: boolean): boolean {
    const frame = {
      at: this.#at,
      serverTime: clock.serverTime(this.#at),
      link: clock.stats(),
      controls: this.#controls,
      viewClaim: view.claim,
      playing,
      predicts: this.predicts && !stepsAreOutdated,
    };
    return predictor.advance(frame, view);
  }

  /** Works out every pose, and returns false while there is nothing to draw. */
  draw({ view, predictor }: Session): boolean {
    view.draw(this.#at, this.interpolates);
    if (!view.hasDrawn) return false;
    predictor.draw(view.frame?.elapsed ?? 0, this.fades, view);
    return true;
  }
}
