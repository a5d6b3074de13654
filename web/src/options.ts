/** The tabs and the form controls of index.html, each tied to the field of the work that it names. */

import built from "virtual:built";
import { byId, h } from "./dom.ts";
import { isSweep } from "./editor/params.ts";
import type { Offers, Problem } from "./engine/protocol.ts";
import { problemText } from "./panels/panel.ts";
import type { Session } from "./session.ts";
import { BLANK, isLab, TABS, type Work } from "./work.ts";

/** While no notation is chosen, a line such as `dialect roll20` decides, and the control says so. */
export function showOwnDialect(name: string) {
  const unchosen = byId("dialect").querySelector(`[value=${BLANK.dialect}]`);
  unchosen?.replaceChildren(name === BLANK.dialect ? "Rollin" : `${name}, as in the text`);
}

const { dialects, generators } = built.vocabulary;
let ruleProblem: Problem | undefined;
const option = (value: string, text: string) => h("option", { value }, text);

/** Fits the controls to the experiment. Those that are right already may be in use, and stay. */
export function showOffers({ choices, variables, rng, seed }: Offers, session: Session) {
  byId<HTMLInputElement>("seed").placeholder = seed ?? "any";
  const own = rng ? `${generators[rng.toLowerCase()] ?? rng}, as in the text` : "As in the text";
  byId("rng").firstElementChild?.replaceChildren(own);

  const track = byId<HTMLSelectElement>("track");
  if (track.dataset.names !== String(variables)) {
    track.dataset.names = String(variables);
    track.replaceChildren(option("", "nothing"), ...variables.map((name) => option(name, name)));
  }
  track.value = variables.includes(session.work.track) ? session.work.track : "";

  const rules = byId("rules");
  const names = JSON.stringify(choices);
  if (rules.dataset.names === names && rules.contains(document.activeElement)) return;
  rules.dataset.names = names;
  rules.replaceChildren(
    ...Object.entries(choices).map(([name, example]) => ruleField(name, example, session)),
  );
  showRuleProblem(ruleProblem);
}

/** Shows what is wrong with a rule of thumb under its field, or else clears them all. */
export function showRuleProblem(problem?: Problem) {
  ruleProblem = problem;
  for (const form of byId("rules").querySelectorAll("form")) {
    const shown = problem && problem.rule === form.dataset.choice ? [problemText(problem)] : [];
    form.querySelector("input")?.setAttribute("aria-invalid", String(shown.length > 0));
    form.querySelector("[role=status]")?.replaceChildren(...shown);
  }
}

/** A rule means solving the game again, so it is taken on Enter, and not at every key. */
function ruleField(name: string, example: string, session: Session): HTMLElement {
  const value = new Map(Object.entries(session.work.rules)).get(name) ?? "";
  const placeholder = `such as: ${example}`;
  const field = h("input", { value, placeholder, autocomplete: "off", spellcheck: false });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    const { [name]: _, ...others } = session.work.rules;
    session.change({ rules: field.value.trim() ? { ...others, [name]: field.value } : others });
  };
  const label = h("label", {}, `Rule of thumb for ${name}`, field);
  const problem = h("div", { role: "status" });
  const form = h(
    "form",
    { className: "rule", onsubmit },
    label,
    h("button", {}, "Compare"),
    problem,
  );
  form.dataset.choice = name;
  return form;
}

export function setUpOptions(session: Session) {
  byId("dialect").append(
    ...dialects.map((name) => option(name, name === "anydice" ? "AnyDice" : name)),
  );
  showOwnDialect(BLANK.dialect);
  byId("rng").append(
    ...Object.entries(generators).map(([name, what]) => option(name, `${name}: ${what}`)),
  );

  const fields = document.querySelectorAll<HTMLInputElement>("main [name]");
  for (const field of fields) {
    field.oninput = () => {
      session.change({ [field.name]: field.type === "checkbox" ? field.checked : field.value });
    };
  }

  TABS.forEach((tab, at) => {
    byId(`${tab}-tab`).onclick = () => tab === session.work.tab || session.change({ tab });
    byId(`${tab}-tab`).onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[key];
      const next = step && TABS[(at + step) % TABS.length];
      if (!next) return;
      session.change({ tab: next });
      byId(`${next}-tab`).focus();
    };
  });

  session.watch((work) => {
    for (const field of fields) {
      const value = work[field.name as keyof Work];
      if (field.type === "checkbox") field.checked = value === true;
      else if (field.type === "radio") field.checked = field.value === value;
      else if (field.value !== value) field.value = String(value);
    }
    document.body.dataset.tab = work.tab;
    document.body.classList.toggle("is-swept", Object.values(work.settings).some(isSweep));
    document.body.classList.toggle("is-lab", isLab(work.source));
    for (const tab of TABS) {
      const isOpen = tab === work.tab;
      Object.assign(byId(`${tab}-tab`), {
        ariaSelected: String(isOpen),
        tabIndex: isOpen ? 0 : -1,
      });
    }
    byId("panel").setAttribute("aria-labelledby", `${work.tab}-tab`);
  });
}
