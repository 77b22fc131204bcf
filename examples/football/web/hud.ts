import type { Client } from "tactus-netcode";
import { currentPlace } from "./address.ts";
import { setText } from "./dom.ts";
import { Blue, type Board, Celebrating, Countdown, type Disc, type Football, FullTime, Playing } from "./game.ts";

const teamNames = ["Blue", "Orange"];
/** How long the kick-off's word stays up, in milliseconds. */
const fanfare = 700;
/** The hint stays until the player has kicked the ball this often. */
const kicksToLearn = 2;

/** The text around the canvas: room, score, clock, countdown, hint and readout. */
export class Hud {
  /** The newest goal, in words. */
  private goal = "";
  private kicks = 0;
  private readAt = 0;

  constructor(private readonly client: Client<Football>) {
    client.on("goal", ({ team, scorer }) => {
      this.goal = scorer ? `${scorer} scores for ${teamNames[team]}` : `An own goal, for ${teamNames[team]}`;
    });
    client.on("kick", ({ disc }) => {
      if (disc === client.entity) this.kicks += 1;
    });
  }

  update(own: Disc | undefined): void {
    // The discs are drawn at this time, so a count by it ends just as they can move.
    const now = this.client.predictedTime();
    if (now === undefined) return;
    const board = this.client.shared("board");
    const left = board.phase === Playing ? board.until - now : board.left;
    const isLevel = board.score[0] === board.score[1];
    setText("where", this.client.zone);
    setText("blue", `${board.score[0]}`);
    setText("orange", `${board.score[1]}`);
    setText("clock", left <= 0 && isLevel ? "Next goal wins" : minutes(left));

    if (board.phase === Countdown) this.goal = "";
    const [headline, byline] = this.banner(board, now, own);
    setText("headline", headline);
    setText("byline", byline);
    setText("hint", this.hint(own));
    if (this.client.status === "playing") this.showLink();
  }

  private banner({ phase, until, left, score }: Board, now: number, own: Disc | undefined): [string, string] {
    if (phase === Countdown) return [`${Math.max(1, Math.ceil((until - now) / 1000))}`, ""];
    if (phase === Playing && now < until - left + fanfare) return ["Go!", ""];
    if (phase === Celebrating && this.goal) return ["Goal!", this.goal];
    if (phase !== FullTime) return ["", ""];
    const winner = score[0] > score[1] ? 0 : 1;
    const headline = winner === own?.team ? "You win!" : `${teamNames[winner]} wins`;
    return [headline, `${score[0]} – ${score[1]}. The next match starts in a moment`];
  }

  private hint(own: Disc | undefined): string {
    if (!own) return currentPlace().watch ? "You are watching." : "";
    if (this.kicks >= kicksToLearn) return "";
    const aim =
      own.team === Blue ? "You are blue: score in the orange goal." : "You are orange: score in the blue goal.";
    if (matchMedia("(pointer: coarse)").matches) return `${aim} Left thumb runs, right thumb kicks.`;
    return `${aim} Run with the arrows or WASD, and kick with Space.`;
  }

  /** A few times a second, so that the figures can be read. */
  private showLink(): void {
    if (performance.now() < this.readAt) return;
    this.readAt = performance.now() + 250;
    const { transport, clock } = this.client.stats();
    const name = transport === "webtransport" ? "WebTransport" : "WebSocket";
    setText("readout", `${name} · round trip ${Math.round(clock.rtt)} ms`);
  }
}

function minutes(milliseconds: number): string {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}
