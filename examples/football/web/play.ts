import type { Client } from "tactus-netcode";
import { Camera } from "./camera.ts";
import { Controls } from "./controls.ts";
import { Effects } from "./effects.ts";
import { Countdown, type Disc, type Football, FullTime, halfLength, Orange, Playing } from "./game.ts";
import { Hud } from "./hud.ts";
import { teamColours } from "./paint.ts";
import { drawAim, drawBall, drawDisc, drawName, drawPitch } from "./scene.ts";
import { sounds } from "./sounds.ts";

const forward = (team: number | undefined) => (team === Orange ? -1 : 1);

/** Steers the player's disc and draws every frame, until the signal aborts. */
export function play(client: Client<Football>, signal: AbortSignal): void {
  const camera = new Camera();
  const controls = new Controls(signal);
  const effects = new Effects();
  const hud = new Hud(client);
  /** The disc of the player's seat, even while a bot stands in. A spectator has none. */
  let own: Disc | undefined;
  let phaseBefore: number = Countdown;
  signal.addEventListener("abort", () => camera.clear());

  const stick = client.input("stick");
  const steer = () => {
    const { x, y } = camera.toPitch(controls.run);
    stick.set({ dx: x, dy: y, kick: controls.kick });
  };
  controls.onChange = steer;
  client.onInput(steer);

  // The world step emits these two, so they come at once, as predictions.
  client.on("kick", ({ disc, at }) => {
    effects.ripple(at);
    sounds.kick(disc === client.entity);
  });
  client.on("clang", ({ at }) => {
    effects.ripple(at);
    sounds.clang();
  });
  // Only the server emits this one, so it is never taken back.
  client.on("goal", ({ team }) => {
    effects.confetti({ x: forward(team) * halfLength, y: 0 }, teamColours[team]);
    sounds.goal(!own || own.team === team);
  });

  client.onFrame(() => {
    if (client.renderTime() === undefined) return;
    const discs = [...client.view("disc").values()];
    own = discs.find((disc) => disc.player === client.playerId);
    const { phase } = client.shared("board");
    if (phase !== phaseBefore && (phase === Playing || phase === FullTime)) sounds.whistle();
    phaseBefore = phase;

    const { pen } = camera;
    camera.begin(forward(own?.team));
    drawPitch(pen);
    for (const disc of discs) drawDisc(pen, disc, disc === own);
    for (const disc of discs) drawName(camera, disc, disc === own);
    for (const { body } of client.view("ball").values()) {
      if (own) drawAim(pen, own.body.pos, body.pos);
      drawBall(pen, body);
    }
    effects.draw(pen);
    hud.update(own);
  });
}
