import { type Client, type Cutscene, playhead } from "tactus-netcode";
import type { Farm } from "./game.ts";
import * as paint from "./paint.ts";
import { box, height, oval, type Pen, type Point, width } from "./paint.ts";

const horizon = 190;
const starsLength = 6000;

/** A fixed number from 0 to 1 for each i, to scatter things by. */
const scatter = (i: number) => Math.abs(Math.sin(i * 127.1) * 43758.5) % 1;

export class Scene {
  #pen: Pen;
  /** Follows the sky's hour, which moves in steps. */
  #hours = Number.NaN;

  constructor(pen: Pen) {
    this.#pen = pen;
    const { canvas } = pen;
    new ResizeObserver(() => {
      const scale = (canvas.clientWidth * devicePixelRatio) / width;
      [canvas.width, canvas.height] = [width * scale, height * scale];
      pen.scale(scale, scale);
    }).observe(canvas);
  }

  draw(client: Client<Farm>, elapsed: number): void {
    const now = client.renderTime();
    if (now === undefined || !client.entity) return;
    const pen = this.#pen;
    const { day, hour, stars } = client.shared("sky");
    const gap = day * 24 + hour - this.#hours;
    this.#hours = Math.abs(gap) < 2 ? this.#hours + gap * Math.min(1, elapsed / 3000) : day * 24 + hour;
    const show = (playhead(stars as Cutscene, now) ?? -1) / starsLength;
    const curtain = show > 0 && show < 1 ? Math.min(1, 6 * show, 6 * (1 - show)) : 0;
    const sun = Math.sin(((this.#hours - 6) / 12) * Math.PI);
    const night = Math.max(curtain, Math.min(1, Math.max(0, 0.3 - 1.6 * sun)));

    this.#ground(client.zone === "grove");
    this.#things(client, now);
    pen.globalCompositeOperation = "source-atop";
    box(pen, `rgb(16 20 70 / ${0.5 * night})`, 0, 0, width, height);
    // The sky goes behind all that is drawn, so that nightfall does not dim its stars.
    pen.globalCompositeOperation = "destination-over";
    this.#sky(night);
    pen.globalCompositeOperation = "source-over";
    if (curtain) this.#fallingStars(show, curtain);
  }

  #sky(night: number): void {
    const pen = this.#pen;
    const arc = ((this.#hours + 6) % 12) / 12;
    const byDay = (this.#hours + 18) % 24 < 12;
    oval(pen, byDay ? "#fff3b8" : "#fff", width * arc, horizon - 150 * Math.sin(arc * Math.PI), byDay ? 26 : 18);
    for (let i = 1; i < 60; i++)
      oval(pen, `rgb(255 255 255 / ${night})`, scatter(i) * width, scatter(i + 99) * 150, 1.3);
    const air = pen.createLinearGradient(0, 0, 0, horizon);
    air.addColorStop(0, `hsl(${203 + 30 * night} 75% ${68 - 52 * night}%)`);
    air.addColorStop(1, `hsl(${190 + 75 * night} 65% ${88 - 52 * night}%)`);
    pen.fillStyle = air;
    pen.fillRect(0, 0, width, height);
  }

  #ground(inGrove: boolean): void {
    const pen = this.#pen;
    pen.clearRect(0, 0, width, height);
    oval(pen, inGrove ? "#5d9a8c" : "#9cc987", 720, 240, 420, 110);
    oval(pen, inGrove ? "#4b8a72" : "#8abf6a", 200, 240, 400, 95);
    box(pen, inGrove ? "#4f9160" : "#7fb954", 0, horizon, width, height);
    box(pen, "#d9c28a99", inGrove ? 60 : 705, 384, inGrove ? 400 : 195, 40, 20);
    for (let i = 1; i < 130; i++) {
      const [x, y] = [scatter(i) * width, horizon + 12 + scatter(i + 300) * (height - horizon)];
      if (i % 4) oval(pen, "#0000000f", x, y, 9, 3);
      else oval(pen, inGrove ? "#cfc2ff" : i % 8 ? "#fffbe8" : "#ffd95a", x, y, 2.5);
    }
  }

  #things(client: Client<Farm>, now: number): void {
    const pen = this.#pen;
    const inGrove = client.zone === "grove";
    const { portal, well } = client.shared("land");
    const things: [depth: number, at: Point, draw: () => void][] = [
      [portal.y - 30, portal, () => paint.portal(pen, now)],
    ];
    const stand = (at: Point, draw: () => void) => things.push([at.y, at, draw]);
    if (well.x) stand(well, () => paint.well(pen));
    if (!inGrove) stand({ x: 150, y: 290 }, () => paint.barn(pen));
    for (const x of inGrove ? [40, 150, 245, 340, 560, 650, 760, 850, 935] : [30, 790, 890]) {
      const leaves = `hsl(${(inGrove ? 145 : 100) + 30 * scatter(x)} 42% 36%)`;
      stand({ x, y: horizon + 15 + 45 * scatter(x) }, () => paint.tree(pen, leaves));
    }
    for (const plot of client.view("plot").values()) {
      things.push([0, plot, () => paint.soil(pen)]);
      stand(plot, () => paint.crop(pen, plot));
    }
    for (const farmer of client.view("farmer").values()) stand(farmer, () => paint.farmer(pen, farmer));
    for (const [, at, draw] of things.sort((a, b) => a[0] - b[0])) {
      pen.save();
      pen.translate(at.x, at.y);
      draw();
      pen.restore();
    }
  }

  /** Depends on the playhead alone, so everyone in the zone sees the same frame. */
  #fallingStars(show: number, curtain: number): void {
    const pen = this.#pen;
    for (let i = 1; i < 24; i++) {
      const flight = (show - 0.75 * scatter(i + 7)) * 4;
      if (flight < 0 || flight > 1) continue;
      const [x, y] = [scatter(i) * width - 150 + 300 * flight, 20 + 40 * scatter(i + 50) + 130 * flight];
      const glow = Math.sin(flight * Math.PI);
      oval(pen, `rgb(255 236 170 / ${0.6 * glow})`, x - 37, y - 16, 40, 1.5, 0.41);
      oval(pen, `rgb(255 250 225 / ${glow})`, x, y, 4);
    }
    for (const y of [0, height - 32 * curtain]) box(pen, "#000", 0, y, width, 32 * curtain);
  }
}
