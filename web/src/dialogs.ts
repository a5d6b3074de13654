/** The gallery, the labs and the reference. Each opens what is chosen as new work. */

import built from "virtual:built";
import { backupOfShelf, FileError } from "./backup.ts";
import { button, byId, download, h } from "./dom.ts";
import { readPicked } from "./files.ts";
import { REFERENCE } from "./reference.ts";
import type { Session } from "./session.ts";
import { allKept, discard, type Kept } from "./shelf.ts";
import { hush, warn } from "./status.ts";
import { BLANK, isLab, titleOf, type Work } from "./work.ts";

/** `opened` is called once other work is open, to give it the keyboard. */
export function setUpDialogs(session: Session, opened: () => void) {
  const gallery = byId<HTMLDialogElement>("gallery");
  const dialogs = document.querySelectorAll("dialog");

  function choose(work: Work, place?: Kept) {
    for (const dialog of dialogs) dialog.close();
    session.open(work, place);
    opened();
  }

  function card(heading: string, text: string, work: Work, place?: Kept) {
    const onclick = () => choose(work, place);
    return h("li", {}, h("button", { onclick }, h("strong", {}, heading), h("span", {}, text)));
  }

  function fromFile({ name, source }: { name: string; source: string }) {
    const tab = isLab(source) ? "roll" : "odds";
    return card(name.replaceAll("_", " "), titleOf(source), { ...BLANK, source, tab });
  }

  function showOwn(news = "") {
    const cards = allKept().map((place) => {
      const title = titleOf(place.work.source) || "Empty";
      const item = card(title, new Date(place.time).toLocaleString(), place.work, place);
      item.querySelector("strong")?.after(h("code", {}, glimpse(place.work)));
      const remove = button("×", () => {
        if (!confirm(`Delete “${title}” from this browser?`)) return;
        discard(place);
        showOwn(`Deleted “${title}”.`);
        (byId("own-work").querySelector("button") ?? byId("new")).focus();
      });
      item.append(Object.assign(remove, { className: "remove", ariaLabel: `Delete ${title}` }));
      return item;
    });
    byId("own-work").replaceChildren(...cards);
    byId("restored").textContent = news;
  }

  const isGame = ({ source }: { source: string }) => /^\s*choose /m.test(source);
  byId("examples").append(...built.examples.filter((each) => !isGame(each)).map(fromFile));
  byId("games").append(...built.examples.filter(isGame).map(fromFile));
  byId("labs").append(...built.labs.map(fromFile));
  byId("show-gallery").onclick = () => {
    showOwn();
    gallery.showModal();
  };
  byId("new").onclick = () => choose({ ...BLANK });
  byId("save-all").onclick = () =>
    download("rollin-work.json", "application/json", backupOfShelf());

  const picker = byId<HTMLInputElement>("file");
  byId("open-file").onclick = () => picker.click();
  picker.onchange = async () => {
    const [file] = picker.files ?? [];
    if (!file) return;
    try {
      const read = await readPicked(file);
      if ("source" in read) {
        choose(read);
      } else {
        hush();
        const rest = read.added < read.total ? " The rest were here already." : "";
        showOwn(`Added ${read.added} of the ${read.total} in ${file.name}.${rest}`);
        if (!gallery.open) gallery.showModal();
      }
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      gallery.close();
      warn(`${file.name} ${error.message}.`);
    }
    picker.value = "";
  };

  const topics = Object.entries(REFERENCE).map(([topic, entries]) => {
    const rows = entries.map(([source, meaning, rules = {}]) => {
      const tryIt = button(source, () => choose({ ...BLANK, source, rules }));
      const typed = Object.values(rules).flatMap((rule) => [": ", h("code", {}, rule)]);
      return h("div", {}, h("dt", {}, tryIt), h("dd", {}, meaning, ...typed));
    });
    return h("section", {}, h("h3", {}, topic), h("dl", {}, ...rows));
  });
  byId("topics").append(...topics);
  for (const name of ["reference", "classroom"]) {
    byId(`show-${name}`).onclick = () => byId<HTMLDialogElement>(name).showModal();
  }
  for (const dialog of dialogs) {
    dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close()); // The backdrop.
  }
}

/** Enough to tell two pieces of work with one title apart: their settings, and how they end. */
function glimpse({ source, settings, rules }: Work): string {
  const [, ...lines] = source.split("\n").filter((line) => line.trim());
  const set = Object.entries({ ...settings, ...rules }).map(([name, text]) => `${name} = ${text}`);
  const size = lines.length > 2 ? [`${lines.length + 1} lines, ${source.length} characters`] : [];
  return [...lines.slice(-2), ...size, set.join(", ")].map((line) => line.slice(0, 200)).join("\n");
}
