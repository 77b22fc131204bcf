import { connect } from "../../internal/tests/billiards/web/game.ts";

/** Joins the table. The function that it returns plays so many frames, and says what they took. */
export async function join() {
  const client = await connect("/", { fps: 0 });
  const stick = client.input("stick");
  return async (frames: number) => {
    const before = client.stats();
    const times: number[] = [];
    let bodies = 0;
    while (times.length < frames) {
      const at = await new Promise(requestAnimationFrame);
      const start = performance.now();
      stick.set({ dx: Math.cos(at / 300), dy: Math.sin(at / 300), chalk: false, delay: 0 });
      client.frame(at);
      bodies = client.view("ball").size + client.view("disc").size;
      times.push(performance.now() - start);
    }
    const after = client.stats();
    return {
      times,
      bodies,
      replays: after.replays - before.replays,
      replayedTicks: after.replayedTicks - before.replayedTicks,
      postponed: after.postponedReplays - before.postponedReplays,
    };
  };
}

export type Played = Awaited<ReturnType<Awaited<ReturnType<typeof join>>>>;
