/** What stands over an answer: its title, and what is rolled. */

import { h } from "../dom.ts";
import type { Answer } from "../engine/protocol.ts";

const LONGEST_TEXT = 90; // Characters.

export function headingOf({ title }: Answer, source: string): HTMLElement {
  const text = rolledText(title, source);
  return h(
    "div",
    { className: "heading" },
    title && h("h2", {}, title),
    !title.includes(text) && h("code", { className: "rolled-text" }, text),
  );
}

/** A projector hides the text, so a short one is shown whole, and an untitled one in part. */
function rolledText(title: string, source: string): string {
  const lines = source.split("\n").filter((line) => !/^\s*(#|param |$)/.test(line));
  const text = lines
    .map((line) => line.trim())
    .join("; ")
    .replaceAll(":; ", ": ");
  if (text.length <= LONGEST_TEXT) return text;
  return title ? "" : `${text.slice(0, LONGEST_TEXT)}…`;
}
