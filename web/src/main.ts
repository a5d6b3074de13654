/** Puts the page together. */

import built from "virtual:built";
import { setUpDialogs } from "./dialogs.ts";
import { byId, h } from "./dom.ts";
import { makeAndSave, saveDice } from "./downloads.ts";
import { Editor } from "./editor/editor.ts";
import { Margin } from "./editor/margin.ts";
import { Params } from "./editor/params.ts";
import { Engine } from "./engine/engine.ts";
import type { Update } from "./engine/protocol.ts";
import { keepForOffline } from "./offline.ts";
import { setUpOptions, showOffers, showOwnDialect, showRuleProblem } from "./options.ts";
import { FitPanel } from "./panels/fit.ts";
import { LabPanel } from "./panels/lab.ts";
import { OddsPanel } from "./panels/odds.ts";
import { type Bench, type Panel, withdrawSeedProblems } from "./panels/panel.ts";
import { ProgramPanel } from "./panels/program.ts";
import { RollPanel } from "./panels/roll.ts";
import { SimulatePanel } from "./panels/simulate.ts";
import { Session } from "./session.ts";
import { hushRemark, remark, showStatus } from "./status.ts";
import { switchTheme } from "./theme.ts";
import { BLANK, isAnyDice, isLab, OF_THE_ODDS, requestFor, titleOf, type Work } from "./work.ts";

const TYPING_PAUSE = 30; // Milliseconds.

const first: Work = { ...BLANK, source: built.first.source };
const session = new Session();
const params = new Params(byId("params"), session);
const edited = (source: string, isNew: boolean) => {
  if (!isNew) return session.change({ source });
  params.clear(!source); // Text that is cut may be put back.
  session.typeOver(source);
};
const editor = new Editor(byId("editor"), edited, run);
const folder = new URL(built.engine.folder, location.href).href;
const files = { ...built.engine, folder };
const engine: Engine = new Engine(files, (status) => {
  showStatus(status, () => engine.restart());
  // Only now, so that the files are not fetched twice at once.
  if (status.kind === "ready") keepForOffline();
});
const margin = new Margin(editor, session, engine);
let typing: ReturnType<typeof setTimeout> | undefined;

const bench: Bench = {
  session,
  params,
  stop: () => engine.stop(),
  errand: (verb, listener, more) =>
    engine.addErrand(requestFor(session.work, verb, more), listener),
  saveOdds: (work) => makeAndSave(engine, session, work, "csv"),
  ask(verb, listener, more) {
    clearTimeout(typing);
    const request = requestFor(session.work, verb, more);
    let wasRead = false;
    const update = (update: Update) => {
      wasRead ||= update.kind === "reading";
      showBesideText(update, wasRead);
      listener?.update(update);
    };
    if (JSON.stringify(request) === JSON.stringify(requestFor(first, "odds"))) {
      engine.stop();
      built.first.updates.forEach(update);
    } else if (verb !== "read" || request.source.trim()) {
      engine.ask(request, { ...listener, update });
      margin.compare();
    }
  },
};
const simulation = new SimulatePanel(bench);
const panels = {
  odds: new OddsPanel(bench, (tab) => {
    session.change({ tab });
    byId(`${tab}-run`).focus();
    run();
  }),
  roll: new RollPanel(bench),
  simulate: simulation,
  fit: new FitPanel(bench),
};
const lab = new LabPanel(bench);
const program = new ProgramPanel(bench, files);

function run() {
  panels[session.work.tab].run();
}

function showBesideText(update: Update, wasRead: boolean) {
  const problem = update.kind === "rolled" ? update.failure : update;
  if (update.kind === "controls") {
    params.show(update.controls);
    showOffers(update.offers, session);
  }
  if (problem?.kind === "problem" && problem.rule) return showRuleProblem(problem);
  if (problem?.kind === "problem" && !wasRead) byId("reading").replaceChildren();
  if (update.kind === "reading") {
    byId("reading").textContent = update.reading;
    showOwnDialect(session.work.dialect === BLANK.dialect ? update.dialect : BLANK.dialect);
    margin.show();
  }
  if (problem?.kind === "problem" && (!wasRead || (problem.stretch && !problem.isTooLarge))) {
    margin.show(problem);
  }
}

/** The text may be edited before the engine is there, so it first reads what the controls were set on. */
function learnControls(work: Work) {
  const isStillOpen = params.clear();
  if (!Object.keys(work.settings).length) return;
  const update = (update: Update) => {
    if (update.kind !== "controls" || !isStillOpen()) return;
    params.show(update.controls);
    if (!session.work.source.trim()) params.show([]);
  };
  engine.addErrand(requestFor(work, "read"), { update });
}

function follow(work: Work, change: Partial<Work> | null) {
  const changes = (...fields: (keyof Work)[]) => !change || fields.some((field) => field in change);
  const panel: Panel = panels[work.tab];
  hushRemark();
  if (changes("rng", "seed")) withdrawSeedProblems();
  if (work.tab !== "simulate") simulation.leave();
  if (changes("rng", "seed", "trials", "want", "track", "running")) simulation.outdate();
  if (!change) {
    editor.open(work.source);
    learnControls(work);
  } else if (!work.source.trim()) {
    params.show([]);
  }
  if (changes(...OF_THE_ODDS)) {
    engine.stop();
    lab.show(work);
    program.forget();
    editor.setAnyDice(isAnyDice(work));
    for (const each of Object.values(panels)) each.forget(changes("source"));
    showRuleProblem();
    if (changes("source", "dialect")) margin.forget();
    if (changes("source")) {
      byId("reading").replaceChildren();
      document.title = [titleOf(work.source), "Rollin"].filter(Boolean).join(" · ");
    }
    clearTimeout(typing);
    if (change) typing = setTimeout(() => panel.refresh(), TYPING_PAUSE);
    else (panel.resume ?? panel.refresh).call(panel);
  } else if (changes("rng", "seed")) {
    lab.show(work);
    panels.roll.checkDice();
  } else if (changes("track", "running")) {
    simulation.follow();
  } else if (changes("view") && panel === simulation) {
    simulation.redraw();
  } else if (changes("tab", "view", "fractions", "everyRow", "want")) {
    panel.refresh();
  }
}

/** A phone's keyboard would cover the answer, so there the text waits for a tap. */
function inviteTyping() {
  if (session.work.tab === "odds" && !matchMedia("(pointer: coarse)").matches) editor.invite();
}

function project(isOn: boolean) {
  document.documentElement.classList.toggle("projected", isOn);
  byId("project").ariaPressed = String(isOn);
}

setUpOptions(session);
setUpDialogs(session, () => {
  const { source, tab } = session.work;
  if (!source) editor.invite();
  else if (tab === "roll" && isLab(source)) run();
});
session.watch(follow);

byId("theme").onclick = switchTheme;
byId("project").onclick = () => project(byId("project").ariaPressed !== "true");
byId("save").onclick = () => saveDice(engine, session);
byId("share").onclick = async () => {
  const link = session.link();
  const field = h("input", { value: link, readOnly: true, ariaLabel: "Link" });
  const isCopied = await navigator.clipboard?.writeText(link).then(
    () => true,
    () => false,
  );
  remark(isCopied ? "Link copied. It holds the text and its settings." : "Copy this link:", field);
  field.select();
};
for (const id of ["seed", "trials"]) {
  byId(id).addEventListener("keydown", ({ key }) => key === "Enter" && run());
}

await session.begin(first);
inviteTyping();
