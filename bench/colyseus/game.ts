// The game of bench/internal/drift. Positions travel as 16 bits of centimetres, and a heading as 8 bits.
import { type SchemaType, schema, t } from "@colyseus/schema";

export const rate = 30;
export const side = 200;
const speed = 6;
const turnRate = 3;

export const Stick = schema({ turn: t.int8(), boost: t.boolean() }, "Stick");
export type Stick = SchemaType<typeof Stick>;

export const Body = schema({ x: t.uint16(), y: t.uint16(), heading: t.angle({ bits: 8 }), hp: t.uint8() }, "Body");
export type Body = SchemaType<typeof Body>;

// A view costs an encoding for each client, so only the workload that needs one declares it.
export const OpenState = schema({ ships: t.map(Body), rocks: t.map(Body) }, "OpenState");
export const ViewedState = schema({ ships: t.map(Body).view(), rocks: t.map(Body).view() }, "ViewedState");
export type State = SchemaType<typeof OpenState>;

/** An entity at full precision, beside the part of it that travels. */
export class Entity {
  x = Math.random() * side;
  y = Math.random() * side;
  heading = Math.random() * 2 * Math.PI;
  readonly body = new Body({ x: 0, y: 0, heading: 0, hp: 100 });

  constructor() {
    this.glide(0);
  }

  steer(stick: Stick, dt: number): void {
    this.heading += Math.sign(stick.turn) * turnRate * dt;
    this.glide(stick.boost ? 1.5 * dt : dt);
  }

  glide(dt: number): void {
    const x = this.x + Math.cos(this.heading) * speed * dt;
    const y = this.y + Math.sin(this.heading) * speed * dt;
    if (x < 0 || x > side || y < 0 || y > side) {
      this.heading += Math.PI;
    } else {
      this.x = x;
      this.y = y;
    }
    this.body.x = Math.round(this.x * 100);
    this.body.y = Math.round(this.y * 100);
    this.body.heading = this.heading;
  }
}
