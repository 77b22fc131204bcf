import { StateView } from "@colyseus/schema";
import { type Entity, side } from "./game.ts";

/** Finds the entities near a point. Colyseus leaves that to the game. */
export class Grid {
  private readonly radius: number;
  private readonly across: number;
  private readonly cells: Entity[][];

  constructor(radius: number) {
    this.radius = radius;
    this.across = Math.floor(side / radius) + 3;
    this.cells = Array.from({ length: this.across ** 2 }, () => []);
  }

  fill(...groups: Iterable<Entity>[]): void {
    for (const cell of this.cells) cell.length = 0;
    for (const group of groups) for (const entity of group) this.cells[this.cellOf(entity)].push(entity);
  }

  /** Calls f for each entity within the radius of centre. */
  near(centre: Entity, f: (entity: Entity) => void): void {
    const middle = this.cellOf(centre);
    for (let row = middle - this.across; row <= middle + this.across; row += this.across) {
      for (let cell = row - 1; cell <= row + 1; cell++) {
        for (const entity of this.cells[cell]) if (this.within(centre, entity)) f(entity);
      }
    }
  }

  within(a: Entity, b: Entity): boolean {
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= this.radius ** 2;
  }

  private cellOf(entity: Entity): number {
    return (Math.floor(entity.y / this.radius) + 1) * this.across + Math.floor(entity.x / this.radius) + 1;
  }
}

/** One client's area of interest. Its view is touched only when an entity crosses the edge. */
export class Sight {
  readonly view = new StateView();
  private readonly seen = new Set<Entity>();

  update(grid: Grid, centre: Entity): void {
    for (const entity of this.seen) {
      if (!grid.within(centre, entity)) {
        this.seen.delete(entity);
        this.view.remove(entity.body);
      }
    }
    grid.near(centre, this.admit);
  }

  forget(entity: Entity): void {
    this.seen.delete(entity);
  }

  private readonly admit = (entity: Entity): void => {
    if (!this.seen.has(entity)) {
      this.seen.add(entity);
      this.view.add(entity.body);
    }
  };
}
