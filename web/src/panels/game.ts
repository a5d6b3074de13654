/** A game in the Roll tab: its board, what has happened, and the next choice or the end. */

import { button, h } from "../dom.ts";
import type { Choice, Ending, Game, GameEvent, Held, NamedRoll } from "../engine/protocol.ts";
import { diceOf, face } from "./dice.ts";

export function isGame(source: string): boolean {
  return /(^|[:;])\s*(max|min)imi[sz]e\b/im.test(source);
}

/** `form` has the buttons for the next choice. */
export function boardOf(game: Game, form?: Node | null): HTMLElement {
  const { table, dice, ending } = game;
  const cells = table.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h(
    "div",
    { className: "board" },
    logOf(game),
    cells.length > 0 && h("dl", { className: "standing" }, ...cells),
    h("div", { className: "playing" }, ...dice.map(heldOf), form, ...(ending ? endOf(ending) : [])),
  );
}

/** The events, in a group for each of the player's choices. */
function logOf({ events }: Game): HTMLElement {
  const turns: HTMLElement[] = [];
  for (const event of events) {
    if (!turns.length || event.kind === "pick") turns.push(h("div", { className: "turn" }));
    turns.at(-1)?.append(lineOf(event));
  }
  const log = h("div", { className: "screen log", tabIndex: 0, role: "group" }, ...turns);
  return Object.assign(log, { ariaLabel: "The game so far" });
}

function lineOf(event: GameEvent): HTMLElement {
  if (event.kind === "roll") return rollOf(event);
  return h("p", { className: event.kind }, event.kind === "pick" && "You picked ", event.text);
}

function rollOf(roll: NamedRoll): HTMLElement {
  const { terms, value, isOpponents } = roll;
  return h(
    "div",
    { className: isOpponents ? "term theirs" : "term" },
    h("span", {}, nameOf(roll)),
    ...terms.map(diceOf),
    value !== null && h("strong", {}, terms.length ? `→ ${value}` : value),
  );
}

function nameOf({ name, terms, isOpponents }: NamedRoll): string {
  return `${isOpponents ? "The opponent’s " : ""}${name || terms[0]?.text}`;
}

function heldOf({ name, faces, sides, kept }: Held): HTMLElement {
  const dice = faces.map((value, at) =>
    h("li", { className: "die" }, face(value, sides), at < kept && h("small", {}, "kept")),
  );
  return h("div", { className: "term held" }, h("span", {}, name), h("ul", {}, ...dice));
}

function endOf({ text, detail, hidden }: Ending): Node[] {
  const outcome = h("p", { className: "outcome" }, h("strong", {}, text), h("span", {}, detail));
  const secrets = h("div", { className: "secrets" }, h("h3", {}, "What was hidden"));
  secrets.append(...hidden.map(rollOf));
  return hidden.length ? [outcome, secrets] : [outcome];
}

/** What has happened since the player's last choice, for a screen reader. */
export function latestNews({ events, ending }: Game): string {
  const news = events
    .slice(events.findLastIndex(({ kind }) => kind === "pick") + 1)
    .map((event) => {
      if (event.kind !== "roll") return event.text;
      const faces = event.terms.flatMap(({ dice }) => dice.map(({ value }) => value));
      return `${nameOf(event)}: ${faces.join(", ")}.`;
    });
  return [...news, ending?.text].join(" ");
}

/** `answer` takes the place of the option. */
export function choiceForm({ title, options, hand, dice }: Choice, answer: (text: string) => void) {
  const pick = (at: number) => answer(String(at));
  const controls = hand
    ? handOf(hand, dice, pick)
    : [h("div", {}, ...options.map((text, at) => button(text, () => pick(at), "option")))];
  const legend = h("legend", {}, title, hand && h("small", {}, " Tap to choose."));
  return h("fieldset", { className: "question" }, legend, ...controls);
}

/** Dice that were kept begin as chosen, if they may be kept again. */
function handOf({ faces, sides, kept }: Held, dice: string[][], pick: (at: number) => void) {
  const keys = dice.map((each) => JSON.stringify(each.toSorted()));
  const placeOf = (some: string[]) => keys.indexOf(JSON.stringify(some.toSorted()));
  const chosen = () => faces.filter((_, at) => taps[at]?.ariaPressed === "true");
  const done = button("", () => placeOf(chosen()) >= 0 && pick(placeOf(chosen())), "primary");
  const showChosen = () => {
    const [names, isAllowed] = [chosen().join(", "), placeOf(chosen()) >= 0];
    const refusal = names ? `${names} is not allowed` : "Tap at least one";
    done.textContent = isAllowed ? `Take ${names || "none"}` : refusal;
    done.ariaDisabled = String(!isAllowed);
  };
  const staying = placeOf(faces.slice(0, kept)) >= 0 ? kept : 0;
  const taps: HTMLElement[] = faces.map((value, at) => {
    const ariaPressed = String(at < staying);
    const tap = h("button", { className: "tap", ariaPressed }, face(value, sides));
    tap.onclick = () => {
      tap.ariaPressed = String(tap.ariaPressed !== "true");
      showChosen();
    };
    return tap;
  });
  showChosen();
  return [h("div", {}, ...taps), done];
}
