/** The engine's progress, and notices. */

import { button, byId, h } from "./dom.ts";
import type { Status } from "./engine/engine.ts";

export function hush() {
  byId("notice").replaceChildren();
}

/** Gives a function that takes this notice down, unless another has replaced it. */
export function warn(text: string, ...more: Node[]): () => void {
  const words = h("p", {}, text);
  byId("notice").replaceChildren(words, ...more, button("Dismiss", hush));
  return () => words.isConnected && hush();
}

let withdrawRemark: (() => void) | undefined;

/** A notice that is true only of the work as it stands. */
export function remark(text: string, ...more: Node[]) {
  withdrawRemark = warn(text, ...more);
}

export function hushRemark() {
  withdrawRemark?.();
}

export function showStatus(status: Status, retry: () => void) {
  const bar = byId("engine");
  document.body.dataset.engine = status.kind;
  if (status.kind === "ready") {
    bar.replaceChildren();
  } else if (status.kind === "failed") {
    const text = "The dice engine could not be loaded. Check your connection. Your text is safe.";
    const reason = h("small", {}, status.reason.slice(0, 200));
    bar.replaceChildren(h("p", { role: "alert" }, text, reason), button("Try again", retry));
  } else {
    const progress = bar.querySelector("progress") ?? h("progress");
    if (!progress.isConnected)
      bar.replaceChildren(h("label", {}, "Loading the dice engine", progress));
    // Once it is all there, it takes a few seconds more to start.
    if (status.share < 1) progress.value = status.share;
    else progress.removeAttribute("value");
  }
}

/** Tells a screen reader what has just appeared. */
export function announce(text: string) {
  byId("spoken").textContent = text;
}
