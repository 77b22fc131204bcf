import type { NetworkTime } from "../clock/domains.ts";
import type { Game, Kind } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import { type Control, controlOf } from "../scene/snapshot.ts";
import type { Row } from "../state/layout.ts";
import { load } from "../state/record.ts";
import type { Predictor } from "./predict/predictor.ts";
import type { View } from "./view/view.ts";

/** What the last frame drew: the view, with any prediction in its place. */
export class Drawn {
  #game: Game;
  #view: View;
  #predictor: Predictor;

  constructor(game: Game, view: View, predictor: Predictor) {
    this.#game = game;
    this.#view = view;
    this.#predictor = predictor;
  }

  /** What the player controls. Until that is drawn, it is the one before. */
  get control(): Control | undefined {
    const newest = this.#predictor.controlled;
    if (!newest || this.#isDrawn(newest)) return newest;
    const viewed = controlOf(this.#view.current, this.#game);
    return viewed && this.#isDrawn(viewed) ? viewed : undefined;
  }

  /** The moment that prediction has reached, or without any the render clock's. */
  get predictedTime(): NetworkTime | undefined {
    return this.#predictor.time ?? this.#view.frame?.time;
  }

  /** Copies of a kind's entities: the view's, and then those that only prediction has. */
  all(kind: Kind): Map<EntityId, Loose> {
    const { poses } = this.#predictor;
    const entities = new Map<EntityId, Loose>();
    this.#view.each(kind, (id, viewed) => {
      const pose = poses.of(kind, id, viewed);
      if (pose) entities.set(id, load(kind.exact, pose));
    });
    poses.eachClaimed(kind, (id, pose) => {
      if (!entities.has(id)) entities.set(id, load(kind.exact, pose));
    });
    return entities;
  }

  one(kind: Kind, id: EntityId): Loose | undefined {
    const pose = this.#pose(kind, id);
    return pose && load(kind.exact, pose);
  }

  shared(kind: Kind): Loose {
    return this.#predictor.shared(kind) ?? this.#view.shared(kind);
  }

  #pose(kind: Kind, id: EntityId): Row | undefined {
    return this.#predictor.poses.of(kind, id, this.#view.pose(kind, id)?.record);
  }

  #isDrawn({ input, id }: Control): boolean {
    return this.#pose(input.kind, id) !== undefined;
  }
}
