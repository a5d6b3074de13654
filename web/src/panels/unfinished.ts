/**
 * Runs that wait for an answer. This tab keeps them through a reload, and a game also outlasts the
 * tab. The engine keeps no run: it plays the same dice and answers again.
 */

import { note, noted, type Store } from "../notes.ts";
import { experimentIn, type Work } from "../work.ts";

export type Dice = Pick<Work, "rng" | "seed">;

export interface Unfinished {
  key: string;
  answers: string[];
  dice: Partial<Dice>;
}

const NAME = "rollin.unfinished";
const MOST_KEPT = 12;

/** A rule of thumb has no part in a run. */
export function keyOf(work: Work): string {
  return withoutRules(JSON.stringify([experimentIn(work), work.rng, work.seed]));
}

function withoutRules(key: string): string {
  const [experiment, ...dice] = JSON.parse(key);
  const [source, settings, dialect] = JSON.parse(experiment);
  return JSON.stringify([JSON.stringify([source, settings, dialect, {}]), ...dice]);
}

/** A store has one run or a list of them, with the latest first. */
function kept(store: Store): Unfinished[] {
  try {
    const runs: Unfinished[] = [JSON.parse(noted(NAME, store) ?? "[]")].flat();
    return runs.map((run) => ({ ...run, key: withoutRules(run.key) }));
  } catch {
    return [];
  }
}

export function unfinished(work: Work): Unfinished | undefined {
  const key = keyOf(work);
  return [...kept("sessionStorage"), ...kept("localStorage")].find((run) => run.key === key);
}

/** With no run, this forgets the work's own. */
export function keep(work: Work, run?: Omit<Unfinished, "key">, isLasting = false) {
  const key = keyOf(work);
  for (const store of ["sessionStorage", "localStorage"] as const) {
    const all = kept(store);
    const own = run && (isLasting || store === "sessionStorage") ? [{ ...run, key }] : [];
    const others = all.filter((each) => each.key !== key);
    if (!own.length && others.length === all.length) continue;
    note(NAME, JSON.stringify([...own, ...others].slice(0, MOST_KEPT)), store);
  }
}
