/** An experiment with its settings: what a link holds, and what is kept between visits. */

import type { Layout, Request, View } from "./engine/protocol.ts";

const VIEWS: View[] = ["exactly", "at least", "at most"];
export const TABS = ["odds", "roll", "simulate", "fit"] as const;
export type Tab = (typeof TABS)[number];

export interface Work {
  source: string;
  settings: Record<string, string>;
  dialect: string;
  tab: Tab;
  view: View;
  fractions: boolean;
  everyRow: boolean;
  rng: string;
  seed: string;
  trials: string;
  rules: Record<string, string>;
  /** What is wanted of a sweep, such as "result=50%". */
  want: string;
  track: string;
  running: boolean;
  slowly: boolean;
  /** The seed of the simulation that is shown, so that its link shows the same. */
  ran: string;
  /** A longer limit on time that was asked for, or 0. It lasts until the text is changed. */
  seconds: number;
}

export const BLANK: Work = {
  source: "",
  settings: {},
  dialect: "default",
  tab: "odds",
  view: "exactly",
  fractions: false,
  everyRow: false,
  rng: "",
  seed: "",
  trials: "100,000",
  rules: {},
  want: "",
  track: "",
  running: false,
  slowly: false,
  ran: "",
  seconds: 0,
};

export const OF_THE_ODDS = ["source", "settings", "dialect", "rules"] as const;
const OF_A_SIMULATION = [...OF_THE_ODDS, "rng", "seed", "trials", "want", "track", "running"];

export function changed(work: Work, change: Partial<Work>): Work {
  const isOutdated = OF_A_SIMULATION.some((field) => field in change);
  const seconds = "source" in change ? BLANK.seconds : work.seconds;
  return { ...work, ...(isOutdated && { ran: "" }), seconds, ...change };
}

/** Stored work has only what differs from `BLANK`, so those defaults are part of the format. */
export function stored(work: Work): Partial<Work> {
  const differs = ([key, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(BLANK[key as keyof Work]);
  return Object.fromEntries(Object.entries(work).filter(differs));
}

/** Throws unless the data is work. */
export function restored(data: unknown): Work {
  if (!isRecord(data)) throw new TypeError("not work");
  const work = { ...BLANK };
  for (const [key, usual] of Object.entries(BLANK)) {
    const value = data[key] ?? usual;
    if (typeof value !== typeof usual) throw new TypeError(key);
    Object.assign(work, { [key]: value });
  }
  const fields = [work.settings, work.rules].flatMap(Object.values);
  const hasText = fields.every((value) => typeof value === "string");
  if (!hasText || !TABS.includes(work.tab) || !VIEWS.includes(work.view)) {
    throw new TypeError("not work");
  }
  return { ...work, source: work.source.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n") };
}

function isRecord(data: unknown): data is Record<string, unknown> {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

/** The part of the work that decides its odds, as text to compare. */
export function experimentIn(work: Work): string {
  return JSON.stringify(OF_THE_ODDS.map((field) => work[field]));
}

export const UNTOLD: Layout = { column: [], counts: false, header: null, by: null };

export function requestFor(
  work: Work,
  verb: Request["verb"],
  more: Partial<Request> = {},
): Request {
  const unsaved = { answers: [], pasted: "", layout: UNTOLD, drawsAll: false };
  return { ...work, verb, ...unsaved, ...more };
}

/** Its opening comment, or else its first line. */
export function titleOf(source: string): string {
  const line = source.trim().split("\n", 1)[0] ?? "";
  return line.replace(/^[#\\]\s*|\s*\\$/g, "").slice(0, 120);
}

/** Whether it prints, and is no game. */
export function isLab(source: string): boolean {
  return /(^|:)\s*(say|write) /im.test(source) && !/(^|[:;])\s*(max|min)imize /im.test(source);
}

export function isAnyDice({ dialect, source }: Work): boolean {
  return dialect === "anydice" || /^\s*dialect\s+anydice\b/im.test(source);
}
