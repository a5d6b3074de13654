/**
 * The visitor's own work, in the browser's storage, which all tabs share.
 *
 * Each tab also notes what it last saw in each place. When two tabs have one place open and one of
 * them changes the experiment, the other moves its version to a new place, so both are kept.
 */

import type { Store } from "./notes.ts";
import { experimentIn, restored, stored, type Work } from "./work.ts";

const PREFIX = "rollin.work.";

export interface Kept {
  id: string;
  time: number;
  work: Work;
}

/** Merely naming a storage throws where it is turned off, so these functions take its name. */

function read(store: Store, id: string): Kept | undefined {
  try {
    const { time, work } = JSON.parse(window[store].getItem(PREFIX + id) ?? "");
    return { id, time: Number(time), work: restored(work) };
  } catch {
    return undefined;
  }
}

function write(store: Store, place: Kept): Kept {
  const { id, time, work } = place;
  window[store].setItem(PREFIX + id, JSON.stringify({ time, work: stored(work) }));
  return place;
}

export function kept(id: string): Kept | undefined {
  return read("localStorage", id);
}

/** The latest first. */
export function allKept(): Kept[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .flatMap((key) => kept(key.slice(PREFIX.length)) ?? [])
      .sort((one, other) => other.time - one.time);
  } catch {
    return []; // Storage is turned off.
  }
}

/** The place as this tab last saw it, even before a reload, unless it has been deleted. */
export function lastSeen(id: string): Kept | undefined {
  const now = kept(id);
  return now && (read("sessionStorage", id) ?? now);
}

export function noteSeen(place: Kept) {
  try {
    write("sessionStorage", place);
  } catch {
    // With no note, a reload opens what the shelf holds.
  }
}

/** Whether another tab has since put a different experiment in this place. */
export function isOverwritten({ id, work }: Kept): boolean {
  const now = kept(id);
  return now !== undefined && experimentIn(now.work) !== experimentIn(work);
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Puts work in a new place. Throws if there is no room. */
export function add(work: Work, time = Date.now(), id = newId()): Kept {
  return write("localStorage", { id, time, work });
}

/** In place of `before`, unless that has been overwritten or deleted. Throws if there is no room. */
export function keep(work: Work, before: Kept): Kept {
  if (!kept(before.id) || isOverwritten(before)) return add(work);
  return write("localStorage", { id: before.id, time: Date.now(), work });
}

export function discard({ id }: Kept) {
  localStorage.removeItem(PREFIX + id);
  sessionStorage.removeItem(PREFIX + id);
}

let hasAskedToPersist = false;

/** A browser may clear a site's storage when it is short of room, and Safari after seven days. */
export function askToPersist() {
  if (hasAskedToPersist) return;
  hasAskedToPersist = true;
  navigator.storage?.persist?.().catch(() => {});
}
