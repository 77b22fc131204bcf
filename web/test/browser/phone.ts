import type { Page } from "playwright-core";

/** An init script that makes even the reading of either storage throw, as where a browser blocks cookies. */
export function forbidStorage(): void {
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, {
      get() {
        throw new DOMException("access is denied", "SecurityError");
      },
    });
  }
}

/** Names the elements that reach past an edge of the viewport. */
export function offScreen(page: Page): Promise<string[]> {
  return page.evaluate(({ width, height }) => {
    const outside = [...document.querySelectorAll("body *")].filter((element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return left < 0 || top < 0 || right > width || bottom > height;
    });
    return outside.map((element) => element.id || element.localName);
  }, page.viewportSize()!);
}
