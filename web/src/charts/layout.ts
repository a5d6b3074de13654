/** Where an answer's charts go: one above another, or on a projector, all in the rest of the screen. */

import type { Chart } from "../engine/protocol.ts";
import { isDark } from "../theme.ts";
import { figureOf } from "./figure.ts";

const USUAL_FONT = 15; // These are all in pixels.
const [USUAL_HEIGHT, LEAST_HEIGHT, LEAST_WIDTH, MARGIN] = [340, 140, 340, 10];

export const isProjected = () => document.documentElement.classList.contains("projected");

export function layOut(charts: Chart[], parent: HTMLElement) {
  if (isProjected()) {
    fit(charts, parent);
  } else {
    const zoom = zoomOf(parent);
    const height = Math.max(230, Math.min(USUAL_HEIGHT, (0.48 * innerHeight) / zoom));
    const look = { width: Math.round(parent.clientWidth / zoom), height, isDark: isDark() };
    parent.replaceChildren(...charts.map((chart) => figureOf(chart, look)));
  }
}

/** With larger text, a chart is drawn smaller and then stretched. */
function zoomOf(parent: HTMLElement): number {
  return Number.parseFloat(getComputedStyle(parent).fontSize) / USUAL_FONT;
}

function fit(charts: Chart[], parent: HTMLElement) {
  const rows = Math.ceil(charts.length / Math.max(1, Math.floor(parent.clientWidth / 300)));
  const columns = Math.ceil(charts.length / rows) || 1;
  parent.style.setProperty("--columns", String(columns));
  const across = parent.clientWidth / columns;
  const zoom = Math.max(1, Math.min(zoomOf(parent), across / LEAST_WIDTH));
  const room = (innerHeight - MARGIN - parent.getBoundingClientRect().top - scrollY) / rows;
  const draw = (chart: Chart, pixels: number) => {
    const height = Math.max(LEAST_HEIGHT, pixels / zoom);
    return figureOf(chart, {
      width: Math.round(across / zoom),
      height,
      isFitted: true,
      isDark: isDark(),
    });
  };
  // Only once a chart is drawn is it known how much room its key and its note take.
  const drafts = charts.map((chart) => ({ chart, figure: draw(chart, room) }));
  parent.replaceChildren(...drafts.map(({ figure }) => figure));
  const heightOf = (figure: Element) => figure.querySelector(".parts")?.clientHeight ?? 0;
  parent.replaceChildren(
    ...drafts.map(({ chart, figure }) =>
      figure.offsetHeight > room
        ? draw(chart, room - figure.offsetHeight + heightOf(figure))
        : figure,
    ),
  );
}
