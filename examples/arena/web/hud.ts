import { type Client, playhead } from "tactus-netcode";
import { addRow, byId, element, nameOf, setText } from "./dom.ts";
import type { Arena, Ship, Stick } from "./game.ts";
import { beamCooldown, boltCooldown, dashCooldown } from "./game.ts";

/** A small window has room for only the leaders. */
const scoreRows = () => (Math.min(innerWidth, innerHeight) < 500 ? 3 : 8);
const killRows = 5;
/** How long a round's opening word stays up, in milliseconds. */
const fanfare = 900;
/** The hint stays until the player has flown, and has fired this often. */
const shotsToLearn = 3;

const cooldown = { beam: beamCooldown, bolt: boltCooldown, dash: dashCooldown };

/** The text around the canvas: clock, countdown, hint, scores, kill feed, cooldowns and readout. */
export class Hud {
  private scores = "";
  private readAt = 0;
  private killedBy = "";
  private hasFlown = false;
  private shots = 0;

  constructor(private readonly client: Client<Arena>) {
    byId("kills").replaceChildren();
    client.on("shot", ({ ship }) => {
      if (ship === client.entity) this.shots += 1;
    });
    client.on("kill", ({ by, victim, weapon, ship }) => {
      addRow("kills", killRows, nameOf(by), " ", element("small", weapon), " ", nameOf(victim));
      if (ship === client.entity) this.killedBy = by.name;
    });
  }

  noteInput({ dx, dy }: Stick): void {
    if (dx || dy) this.hasFlown = true;
  }

  update(ships: Map<number, Ship>): void {
    const now = this.client.serverTime();
    const own = ships.get(this.client.entity);
    if (now === undefined) return;
    const { start, endsAt, winner } = this.client.shared("round");
    const run = playhead(start, now) ?? 0;
    const seconds = Math.max(0, Math.ceil((endsAt - Math.max(now, start.startedAt)) / 1000));
    setText("clock", `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`);

    if (run < 0) banner(`${Math.ceil(-run / 1000)}`, winner.name && `${winner.name} won the round`);
    else if (run < fanfare) banner("Fight!", "");
    else banner("", own?.hp === 0 ? `Shot down by ${this.killedBy || "another ship"}` : "");
    setText("hint", own && !(this.hasFlown && this.shots >= shotsToLearn) ? hint() : "");

    if (own) this.showCooldowns(own);
    this.showScores(ships);
    if (this.client.status === "playing") this.showLink();
  }

  /** The player's own ship is predicted, so its cooldowns run ahead of the server's time. */
  private showCooldowns(own: Ship): void {
    const predicted = this.client.predictedTime() ?? 0;
    for (const weapon of ["beam", "bolt", "dash"] as const) {
      const wait = Math.max(0, own[`${weapon}At`] - predicted) / cooldown[weapon];
      byId(weapon).style.setProperty("--ready", Math.max(0, 1 - wait).toFixed(2));
    }
  }

  /** The player's own row is shown however low it is. */
  private showScores(ships: Map<number, Ship>): void {
    const rows = [...ships]
      .map(([id, { pilot, score }]) => ({ id, pilot, score, own: id === this.client.entity }))
      .sort((a, b) => b.score - a.score || a.id - b.id)
      .filter((row, rank) => rank < scoreRows() || row.own);
    const scores = JSON.stringify(rows);
    if (scores === this.scores) return;
    this.scores = scores;
    byId("scores").replaceChildren(
      ...rows.map(({ pilot, score, own }) => {
        const note = element("small", own ? "you" : pilot.bot ? "bot" : "");
        const row = element("li", nameOf(pilot), note, element("b", `${score}`));
        row.classList.toggle("own", own);
        return row;
      }),
    );
  }

  /** A few times a second, so that the figures can be read. */
  private showLink(): void {
    if (performance.now() < this.readAt) return;
    this.readAt = performance.now() + 250;
    const { transport, clock, viewDelay } = this.client.stats();
    const name = transport === "webtransport" ? "WebTransport" : "WebSocket";
    setText("readout", `${name} · round trip ${Math.round(clock.rtt)} ms · view delay ${Math.round(viewDelay)} ms`);
  }
}

function banner(headline: string, byline: string): void {
  setText("headline", headline);
  setText("byline", byline);
}

function hint(): string {
  const goal = "Shoot down the other ships: the most kills wins.";
  if (matchMedia("(pointer: coarse)").matches) return `${goal} Left thumb flies, right thumb aims and fires.`;
  return `${goal} Fly with WASD or the arrows, aim with the mouse, and click to fire.`;
}
