/** What one roll looks like. */

import { button, download, h } from "../dom.ts";
import type { Rolled } from "../engine/protocol.ts";
import { termOf } from "./dice.ts";
import { boardOf } from "./game.ts";
import { folded, message, problemText } from "./panel.ts";

export function isWaiting({ question, game }: Rolled): boolean {
  return Boolean(question ?? game?.choice);
}

/** In a few words, for the list of earlier rolls. */
export function outcomeOf(rolled: Rolled): string {
  if (rolled.failure) return "Failed";
  if (isWaiting(rolled)) return "Unfinished";
  return (
    rolled.game?.ending?.text ?? (rolled.results.map(([, value]) => value).join(", ") || "Done")
  );
}

/** `form` asks the question that the run is waiting at. */
export function shown(rolled: Rolled, form?: Node | null): Node[] {
  const { said, game, terms, results, failure, hasRolled, isCutShort, rng, seed, title } = rolled;
  const dice = () => [
    ...terms.map(termOf),
    ...(isCutShort ? [h("p", { className: "aside" }, "Only the first 1,000 dice are shown.")] : []),
  ];
  const outcome = results.map(([name, value]) =>
    h("p", { className: "outcome" }, h("span", {}, name || "Result"), h("strong", {}, value)),
  );
  const source = h(
    "p",
    { className: "aside" },
    `${title.replace(/\.$/, "")}: generator ${rng}, seed ${seed}`,
  );
  const problem = failure ? [message(problemText(failure))] : [];
  const waiting = [...(form ? [form] : []), ...(hasRolled ? [source] : [])];
  if (game) return [boardOf(game, form), ...problem, source];
  if (!said) return [...problem, ...outcome, ...dice(), source];

  const turns = said.map((text, at) => (at % 2 ? h("kbd", {}, `${text}\n`) : text));
  const screen = h("pre", { className: "screen", tabIndex: 0 }, ...turns);
  if (isWaiting(rolled)) return [screen, ...waiting];
  // What is typed is no part of the output, so a grader never sees it.
  const output = said.filter((_, at) => at % 2 === 0).join("");
  const save = button("Download the exact output", () =>
    download("output.txt", "text/plain", output),
  );
  const every = terms.length ? [folded(["Every die"], dice)] : [];
  return [screen, ...problem, ...outcome, ...every, source, save];
}

export function questionForm(
  { wanted, refused }: NonNullable<Rolled["question"]>,
  answer: (text: string) => void,
  restart: Node,
): HTMLElement {
  const field = h("input", { id: "answer", autocomplete: "off" });
  const refusal = !refused ? "" : `“${refused}” will not do. `;
  const onsubmit = (event: Event) => {
    event.preventDefault();
    answer(field.value);
  };
  return h(
    "form",
    { className: "question", onsubmit },
    h("label", { htmlFor: "answer" }, `${refusal}Type ${wanted}`),
    field,
    h("button", { className: "primary" }, "Enter"),
    restart,
  );
}
