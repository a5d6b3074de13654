/** What a tab remembers through a reload. With storage turned off or full, it remembers nothing. */

/** What is in `localStorage` outlasts the tab. */
export type Store = "sessionStorage" | "localStorage";

export function note(key: string, text: string | null, store: Store = "sessionStorage") {
  try {
    if (text === null) window[store].removeItem(key);
    else window[store].setItem(key, text);
  } catch {
    // A reload then starts afresh.
  }
}

export function noted(key: string, store: Store = "sessionStorage"): string | null {
  try {
    return window[store].getItem(key);
  } catch {
    return null;
  }
}
