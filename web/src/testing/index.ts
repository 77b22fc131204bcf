export { type ReplayOptions, replaySteps } from "./steps.ts";
