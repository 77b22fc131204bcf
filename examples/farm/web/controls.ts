import type { Client } from "tactus-netcode";
import type { Farm } from "./game.ts";
import { tell } from "./hud.ts";
import { height, type Point, ripe, width } from "./paint.ts";

/** A place to walk to, and what to do there. */
interface Errand extends Point {
  act?: () => Promise<string>;
}

const reach = 60;
const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

export function steer(client: Client<Farm>, canvas: HTMLCanvasElement): void {
  const stick = client.input("stick");
  const keys = new Set<string>();
  const held = (...codes: string[]) => Number(codes.some((code) => keys.has(code)));
  const own = () => client.viewOf("farmer", client.entity);
  let errand: Errand | undefined;

  function errandNear(at: Point, within: number): Errand | undefined {
    const { well, portal } = client.shared("land");
    const all: Errand[] = [portal];
    if (well.x) all.push({ ...well, act: () => client.request("wish", {}).then(() => "The well gives you seeds.") });
    for (const [plot, { x, y, stage }] of client.view("plot")) {
      all.push({
        x,
        y,
        act: () => client.request("tend", { plot }).then(() => (stage === ripe ? "A fine pumpkin." : "Sown.")),
      });
    }
    return all.filter((e) => distance(e, at) < within).sort((a, b) => distance(a, at) - distance(b, at))[0];
  }

  canvas.onpointerdown = (e) => {
    const at = { x: (e.offsetX / canvas.clientWidth) * width, y: (e.offsetY / canvas.clientHeight) * height };
    errand = errandNear(at, reach) ?? at;
  };
  window.onkeydown = (e) => {
    if (client.status !== "playing") return;
    const farmer = own();
    keys.add(e.code);
    if (!e.repeat) errand = e.code === "Space" && farmer ? errandNear(farmer, reach) : undefined;
  };
  window.onkeyup = (e) => keys.delete(e.code);
  window.onblur = () => keys.clear();
  client.onEnter(() => {
    errand = undefined;
  });

  client.onInput(() => {
    const farmer = own();
    if (errand && farmer && distance(errand, farmer) < (errand.act ? reach : 20)) {
      errand.act?.().then(tell, (refusal: Error) => tell(`${refusal.message}.`));
      errand = undefined;
    }
    if (errand && farmer) {
      const far = Math.max(distance(errand, farmer), 40);
      stick.set({ dx: (errand.x - farmer.x) / far, dy: (errand.y - farmer.y) / far });
    } else {
      stick.set({
        dx: held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA"),
        dy: held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW"),
      });
    }
  });
}
