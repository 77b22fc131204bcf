// Like the other recipes, this is compiled and played in a game from `tactus new`, by ../new.test.ts.

import { Application, Graphics } from "pixi.js";
import { connect, Height, PlayerRadius, Width } from "./game.gen.ts";
import { readStick } from "./keys.ts";

async function play() {
  const app = new Application();
  await app.init({ width: Width, height: Height });
  document.body.append(app.canvas);

  const client = await connect("/", { fps: 0 });
  const stick = client.input("stick");
  client.onInput(() => stick.set(readStick()));

  const sprites = new Map<number, Graphics>();
  app.ticker.add(() => {
    client.frame();
    const players = client.view("player");
    for (const [id, sprite] of sprites) {
      if (players.has(id)) continue;
      sprite.destroy();
      sprites.delete(id);
    }
    for (const [id, player] of players) {
      if (!sprites.has(id)) sprites.set(id, app.stage.addChild(new Graphics().circle(0, 0, PlayerRadius).fill("cyan")));
      sprites.get(id)!.position.set(player.x, player.y);
    }
  });

  Object.assign(globalThis, { client, sprites });
}

play();
