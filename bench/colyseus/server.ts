// The benchmark's game on Colyseus. It takes the flags of bench/tactus, and answers as bench/internal/probe does.
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { type Client, Room, Server, type StepContext } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import { Entity, OpenState, rate, type State, Stick, ViewedState } from "./game.ts";
import { Grid, Sight } from "./interest.ts";
import { onBun, onNode } from "./transports.ts";

const { values: flags } = parseArgs({
  options: {
    rocks: { type: "string" },
    radius: { type: "string" },
    pem: { type: "string" },
    "on-bun": { type: "boolean" },
  },
});
const rocks = Number(flags.rocks ?? 0);
const radius = Number(flags.radius ?? 0);
type Tick = { number: number; at: number };
const ticksByZone = new Map<string, Tick[]>();

Encoder.BUFFER_SIZE = 64 * 1024;

class Drift extends Room<{ state: State; input: Stick }> {
  override state: State = radius > 0 ? new ViewedState() : new OpenState();
  override inputs = this.defineInput(Stick);
  private readonly ships = new Map<string, Entity>();
  private readonly sights = new Map<string, Sight>();
  private readonly rocks = Array.from({ length: rocks }, () => new Entity());
  private readonly moving = this.rocks.filter((_, i) => i % 4 === 0);
  private readonly grid = radius > 0 ? new Grid(radius) : undefined;
  private readonly ticks: Tick[] = [];

  override onCreate(): void {
    for (const [i, rock] of this.rocks.entries()) this.state.rocks.set(String(i), rock.body);
    ticksByZone.set(this.roomId, this.ticks);
    this.setFixedTimestep((context) => this.step(context), rate);
    // Patching from the step gives one patch for each tick, and saves a timer.
    this.patchRate = null;
  }

  override onJoin(client: Client): void {
    const ship = new Entity();
    this.ships.set(client.sessionId, ship);
    this.state.ships.set(client.sessionId, ship.body);
    if (this.grid) {
      const sight = new Sight();
      this.sights.set(client.sessionId, sight);
      client.view = sight.view;
    }
  }

  override onLeave({ sessionId }: Client): void {
    for (const sight of this.sights.values()) sight.forget(this.ships.get(sessionId)!);
    this.state.ships.delete(sessionId);
    this.ships.delete(sessionId);
    this.sights.delete(sessionId);
  }

  private step({ tick, dt }: StepContext): void {
    this.ticks.push({ number: tick, at: performance.now() });
    for (const [id, ship] of this.ships) {
      const stick = this.inputs.get(id).next();
      if (stick) ship.steer(stick, dt);
      else ship.glide(dt);
    }
    for (const rock of this.moving) rock.glide(dt);
    if (this.grid) {
      this.grid.fill(this.ships.values(), this.rocks);
      for (const [id, sight] of this.sights) sight.update(this.grid, this.ships.get(id)!);
    }
    this.broadcastPatch();
  }
}

const { transport, url } = await (flags["on-bun"] ? onBun() : onNode(flags.pem));
const server = new Server({ transport, greet: false });
server.define("drift", Drift).filterBy(["zone"]);
await server.listen(0, "127.0.0.1");
console.log(JSON.stringify(url()));
for await (const _ of createInterface({ input: process.stdin })) {
  const zones = Object.fromEntries([...ticksByZone].map(([name, ticks]) => [name, { ticks: ticks.splice(0) }]));
  console.log(JSON.stringify({ zones, wakeUps: process.resourceUsage().voluntaryContextSwitches }));
}
process.exit();
