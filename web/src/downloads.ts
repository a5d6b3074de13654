/** The files that the engine makes. Each is of the work as it stood at the click. */

import { download, fileName } from "./dom.ts";
import type { Engine } from "./engine/engine.ts";
import type { Update } from "./engine/protocol.ts";
import { tryLonger } from "./panels/panel.ts";
import type { Session } from "./session.ts";
import { remark, warn } from "./status.ts";
import { BLANK, requestFor, titleOf, type Work } from "./work.ts";

const SLOW_AFTER = 500; // Milliseconds.
const KINDS = {
  csv: { verb: "csv", type: "text/csv" },
  // With a type that it knows, such as text/plain, a phone adds .txt to the name.
  dice: { verb: "save", type: "application/octet-stream" },
} as const;

export function save(work: Work, extension: keyof typeof KINDS, text: string) {
  download(fileName(titleOf(work.source), extension), KINDS[extension].type, text);
}

export function makeAndSave(
  engine: Engine,
  session: Session,
  work: Work,
  extension: keyof typeof KINDS,
) {
  let withdraw: (() => void) | undefined;
  const slow = setTimeout(() => {
    withdraw = warn(`The .${extension} file will be saved as soon as the dice engine has made it.`);
  }, SLOW_AFTER);
  const update = (update: Update) => {
    if (update.kind === "file") save(work, extension, update.text);
    if (update.kind === "file" && update.note) remark(update.note);
    if (update.kind !== "problem") return;
    const seconds = update.longer;
    const retry = () =>
      makeAndSave(engine, session, { ...work, seconds: session.work.seconds }, extension);
    remark(
      `The .${extension} file was not made: ${update.message}.`,
      ...(seconds ? [tryLonger(seconds, session, retry)] : []),
    );
  };
  const done = () => {
    clearTimeout(slow);
    withdraw?.();
  };
  engine.addErrand(requestFor(work, KINDS[extension].verb), { update, done });
}

/** The engine writes the controls into the text. If none is set, the file need not wait for it. */
export function saveDice(engine: Engine, session: Session) {
  const { work } = session;
  const { source, settings, rules, dialect, rng, seed } = work;
  const isPlain =
    !Object.keys({ ...settings, ...rules }).length && dialect === BLANK.dialect && !rng && !seed;
  if (isPlain) save(work, "dice", source.replace(/\n?$/, "\n"));
  else makeAndSave(engine, session, work, "dice");
}
