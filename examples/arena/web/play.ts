import type { Client } from "tactus-netcode";
import { Camera } from "./camera.ts";
import { Controls } from "./controls.ts";
import { byId } from "./dom.ts";
import { beamLength, Effects } from "./effects.ts";
import type { Arena, Ship } from "./game.ts";
import { Hud } from "./hud.ts";
import { Labels } from "./labels.ts";
import { Rewinds } from "./rewind.ts";
import { drawBolt, drawLevel, drawShip } from "./scene.ts";

/** Names keep this size in CSS pixels, whatever the camera's scale. */
const nameSize = 12;
const shakeTime = 250;

/** Steers the player's ship and draws every frame, until the signal aborts. */
export function play(client: Client<Arena>, signal: AbortSignal): void {
  const camera = new Camera();
  const controls = new Controls(camera, signal);
  const effects = new Effects();
  const rewinds = new Rewinds();
  const hud = new Hud(client);
  /** The ships as the last frame drew them. */
  let ships = new Map<number, Ship>();
  let shakeUntil = 0;
  let firing = false;
  /** The ship that a small window follows. A spectator stays with one for as long as that is there. */
  let followed = 0;
  signal.addEventListener("abort", () => camera.clear());

  const stick = client.input("stick");
  const steer = () => {
    const input = controls.read(ships.get(client.entity) ?? { x: 0, y: 0 });
    if (input.beam && !firing) rewinds.pressed(client.stats().pacer.tick, ships);
    firing = input.beam;
    stick.set(input);
    hud.noteInput(input);
  };
  controls.onChange = steer;
  client.onInput(steer);

  client.on("shot", (shot, { tick }) => {
    effects.beam(shot, beamLength(shot, client.shared("level"), ships), ships.get(shot.ship)?.pilot.hue ?? 0);
    if (shot.ship === client.entity) rewinds.fired(shot.at, tick, ships);
  });
  client.on("rewind", (rewound) => {
    if (byId<HTMLInputElement>("rewind").checked) rewinds.judged(rewound);
  });
  client.on("hit", (hit) => {
    const ship = ships.get(hit.ship);
    if (!ship) return;
    effects.sparks(ship, ship.pilot.hue, 12, 80, 420);
    if (hit.by === client.entity) effects.damage(ship, hit.damage, "#fff");
    if (hit.ship === client.entity) {
      effects.damage(ship, hit.damage, "#ff5a5a");
      if (!matchMedia("(prefers-reduced-motion)").matches) shakeUntil = performance.now() + shakeTime;
    }
  });
  client.on("kill", (kill) => {
    const ship = ships.get(kill.ship);
    if (ship) effects.explosion(ship, ship.pilot.hue);
  });

  client.onFrame(() => {
    const now = client.renderTime();
    if (now === undefined) return;
    rewinds.ticked(client.stats().pacer.tick, ships);
    ships = new Map(client.view("ship"));
    const own = ships.get(client.entity);
    if (!ships.has(followed)) followed = ships.keys().next().value ?? 0;
    const { pen } = camera;
    const level = client.shared("level");
    const focus = own ?? ships.get(followed) ?? { x: level.width / 2, y: level.height / 2 };
    camera.begin(level, focus, (12 * Math.max(0, shakeUntil - performance.now())) / shakeTime);
    drawLevel(pen, level);
    for (const [, bolt] of client.view("bolt")) drawBolt(pen, bolt);
    const labels = new Labels(pen, nameSize / camera.scale);
    for (const ship of ships.values()) drawShip(pen, ship, ship === own, now < ship.safeUntil, labels);
    effects.draw(pen);
    rewinds.draw(pen, labels);
    hud.update(ships);
  });
}
