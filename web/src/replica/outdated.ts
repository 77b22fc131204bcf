import type { Callbacks } from "./callbacks.ts";
import { Listeners } from "./listeners.ts";

/** How the client's steps compare with its server's. */
export class StepsVersion {
  #hash: string | undefined;
  #callbacks: Callbacks;
  #listeners: Listeners<[]>;
  #isOutdated = false;
  /** The callbacks have run for it. */
  #told = false;
  #warn: ((text: string) => void) | undefined;

  constructor(hash: string | undefined, callbacks: Callbacks, warn: (text: string) => void) {
    this.#hash = hash;
    this.#callbacks = callbacks;
    this.#listeners = new Listeners(callbacks.onError);
    this.#warn = warn;
  }

  /** The steps differ. Prediction would then fight the server, so it is off. */
  get isOutdated(): boolean {
    return this.#isOutdated;
  }

  /** Takes the hash of a welcome. If either end's is not known, the steps count as the same. */
  compare(serverHash: string): void {
    const isOutdated = !!this.#hash && !!serverHash && this.#hash !== serverHash;
    if (isOutdated === this.#isOutdated) return;
    this.#isOutdated = isOutdated;
    this.#callbacks.later(() => {
      this.#told = isOutdated;
      if (isOutdated) this.#tell();
    });
  }

  /** Adds a callback. If the others have been told already, this one is at the next dispatch. */
  onOutdated(callback: () => void): () => void {
    const removeListed = this.#listeners.add(callback);
    if (!this.#told) return removeListed;
    const late = new Listeners<[]>(this.#callbacks.onError);
    const removeLate = late.add(callback);
    this.#callbacks.later(() => late.call());
    return () => {
      removeListed();
      removeLate();
    };
  }

  #tell(): void {
    if (this.#listeners.has("")) {
      this.#listeners.call();
      return;
    }
    this.#warn?.(
      "tactus: the server has other steps than this page, so prediction is off. Reload in client.onOutdated.",
    );
    // Once is enough.
    this.#warn = undefined;
  }
}
