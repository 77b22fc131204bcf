export const clamp = (x: number, low: number, high: number): number => Math.max(low, Math.min(x, high));
