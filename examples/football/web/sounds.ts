import { byId } from "./dom.ts";

let audio: AudioContext | undefined;

// A browser lets a page make sound only once the player has touched it.
for (const type of ["keydown", "pointerup"]) {
  addEventListener(type, () => {
    audio ??= new AudioContext();
    if (audio.state === "suspended") audio.resume();
  });
}

/** Plays a note that slides between two pitches and dies away. Times are in seconds. */
function note(type: OscillatorType, from: number, to: number, length: number, volume: number, delay = 0): void {
  if (audio?.state !== "running" || !byId<HTMLInputElement>("sound").checked) return;
  const start = audio.currentTime + delay;
  const wave = new OscillatorNode(audio, { type });
  const level = new GainNode(audio);
  wave.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, start + length);
  level.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + length);
  wave.connect(level).connect(audio.destination);
  wave.start(start);
  wave.stop(start + length);
}

export const sounds = {
  kick: (isOwn: boolean) => note("triangle", 260, 60, 0.12, isOwn ? 0.5 : 0.25),
  clang: () => note("square", 880, 840, 0.35, 0.06),
  whistle: () => note("sine", 2100, 2300, 0.45, 0.08),
  goal(isOurs: boolean): void {
    const tune = isOurs ? [392, 523, 659, 784] : [392, 330, 262];
    for (const [n, pitch] of tune.entries()) note("triangle", pitch, pitch, 0.5, 0.2, n * 0.11);
  },
};
