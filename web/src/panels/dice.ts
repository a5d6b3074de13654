/** Dice as they look on a table: pips on a d6, and each other size in its own outline. */

import { h, svg } from "../dom.ts";
import type { Term } from "../engine/protocol.ts";

const SQUARE = "M9 3h22q6 0 6 6v22q0 6-6 6H9q-6 0-6-6V9q0-6 6-6z";
const OUTLINES: Record<number, string> = {
  4: "M20 1 39 35H1z",
  8: "M20 1 39 20 20 39 1 20z",
  10: "M20 1 38 18v8L20 39 2 26v-8z",
  12: "M20 1 39 15 32 38H8L1 15z",
  20: "M20 1 37 10v20L20 39 3 30V10z",
};
/** Each digit is a place on a grid of three by three, read like a page. */
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];
const LONGEST_ON_A_DIE = 3; // Characters. A longer face goes on a tile.

/** The value is always there as text, for a screen reader and for copying. */
export function face(value: string, sides: number | null): HTMLElement {
  if (value.length > LONGEST_ON_A_DIE || /\p{L}{2}/u.test(value))
    return h("b", { className: "face tile" }, value);
  const pips = [...((sides === 6 && PIPS[Number(value)]) || "")].map(Number);
  const picture = svg("svg", { viewBox: "0 0 40 40", "aria-hidden": "true" });
  picture.append(
    svg("path", { d: OUTLINES[sides ?? 0] ?? SQUARE }),
    ...pips.map((at) =>
      svg("circle", { cx: 11.5 + 8.5 * (at % 3), cy: 11.5 + 8.5 * Math.floor(at / 3), r: 3.2 }),
    ),
  );
  const text = h("span", { className: pips.length ? "unseen" : "" }, value);
  return h("b", { className: `face d${sides}` }, picture, text);
}

export function diceOf({ sides, dice }: Term): HTMLElement {
  const faces = dice.map(({ value, origin, isKept, notes }) => {
    const story = [origin && `from ${origin}`, ...notes].filter(Boolean).join(", ");
    const className = isKept ? "die" : "die gone";
    return h("li", { className }, face(value, sides), story && h("small", {}, story));
  });
  return h("ul", {}, ...faces);
}

export function termOf(term: Term): HTMLElement {
  const { text, label, dice, total } = term;
  const isOwnTotal = dice.length === 1 && dice[0]?.value === total;
  return h(
    "div",
    { className: "term" },
    h("code", {}, label ? `${text} [${label}]` : text),
    diceOf(term),
    !isOwnTotal && h("span", { className: "total" }, `= ${total}`),
  );
}
