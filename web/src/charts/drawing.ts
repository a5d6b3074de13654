/** What the kinds of chart have in common. */

import type * as Plot from "@observablehq/plot";

export interface Look {
  width: number;
  /** The most that a plot may take. */
  height: number;
  /** Whether it must keep to that height even if it has many rows, and should fill it. */
  isFitted?: boolean;
  isDark: boolean;
}

export interface Drawing {
  options: Plot.PlotOptions;
  key: { name: string; colour: string; mark: string }[];
  description: string;
}

const LETTER = 7; // Pixels.

export const cut = (label: string) =>
  label.length > 18 ? `${label.slice(0, 10)}…${label.slice(-7)}` : label;

/** The pixels that the longest of these labels needs. */
export const room = (labels: string[]) =>
  16 + LETTER * labels.reduce((most, each) => Math.max(most, cut(each).length), 0);

/** The places of as many labels as fit, when each has `size` pixels and needs `needed`. */
export const spaced = (labels: string[], size: number, needed: number) =>
  [...labels.keys()].filter((at) => at % Math.ceil(needed / size) === 0);
