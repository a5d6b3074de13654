/** A control for each `param` and each `ask`. A range or a list in one sweeps it. */

import { button, h } from "../dom.ts";
import type { Control } from "../engine/protocol.ts";
import type { Session } from "../session.ts";

const WHOLE = /^-?\d{1,9}$/;
const SWEEP_REACH = 3;

export class Params {
  private shown: Control[] = [];
  /** The values of controls that have left the text, as by a slip of typing, until they are back. */
  private parked = new Map<string, { written: string; value: string }>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly session: Session,
  ) {}

  /** For other work. Gives a function that tells whether that work is still the one that is open. */
  clear(mayComeBack = false): () => boolean {
    this.park(this.shown);
    const parked = new Map(mayComeBack ? this.parked : []);
    [this.shown, this.parked] = [[], parked];
    this.parent.replaceChildren();
    return () => this.parked === parked;
  }

  /** The params whose controls differ from the text. */
  get moved() {
    return this.given(this.shown.filter(({ kind }) => kind !== "ask"));
  }

  /** Puts each of those back to what the text says. */
  reset() {
    const { settings } = this.session.work;
    const moved = this.moved.map(({ name }) => name);
    const kept = Object.entries(settings).filter(([name]) => !moved.includes(name));
    this.session.change({ settings: Object.fromEntries(kept) });
    this.draw();
  }

  /** Controls that are already there are left alone, since one of them may be in use. */
  show(controls: Control[]) {
    if (JSON.stringify(this.shown) === JSON.stringify(controls)) return;
    const before = this.session.work.settings;
    const settings = new Map(Object.entries(before));
    const isIn = (old: Control) =>
      controls.some(({ name, written }) => name === old.name && written === old.written);
    const gone = this.shown.filter((old) => !isIn(old));
    this.park(gone);
    for (const { name } of gone) settings.delete(name);
    for (const { name, written } of controls) {
      const parked = this.parked.get(name);
      this.parked.delete(name);
      // A value that is changed in the text takes over from its control.
      if (parked?.written === written) settings.set(name, parked.value);
    }
    this.shown = controls;
    const after = Object.fromEntries(settings);
    if (JSON.stringify(after) !== JSON.stringify(before)) this.session.change({ settings: after });
    this.draw();
  }

  private given(controls: Control[]) {
    const settings = new Map(Object.entries(this.session.work.settings));
    return controls
      .map(({ name, written }) => ({ name, written, value: settings.get(name) ?? "" }))
      .filter(({ value }) => value.trim());
  }

  private park(controls: Control[]) {
    for (const each of this.given(controls)) this.parked.set(each.name, each);
  }

  private draw() {
    this.parent.replaceChildren(...this.shown.map((each, at) => this.row(each, `param-${at}`)));
  }

  private row({ name, kind, written }: Control, id: string): HTMLElement {
    const { settings } = this.session.work;
    const given = Object.hasOwn(settings, name) ? settings[name] : undefined;
    const field = h("input", {
      id,
      value: given ?? written,
      autocomplete: "off",
      spellcheck: false,
    });
    field.placeholder = kind === "ask" ? "the answer" : written;
    const helpers: { element: HTMLElement; show(text: string): void }[] = [];

    const set = (text: string) => {
      if (field.value !== text) field.value = text;
      for (const helper of helpers) helper.show(text);
      const { [name]: _, ...others } = this.session.work.settings;
      this.session.change({ settings: text === written ? others : { ...others, [name]: text } });
    };
    field.oninput = () => set(field.value);

    if (kind === "value" && WHOLE.test(written)) {
      helpers.push(slider(name, Number(written), set));
      helpers.push(sweeper(name, () => around(field.value, written), written, set));
    } else if (kind === "value" && /^(true|false)$/i.test(written)) {
      helpers.push(
        tickBox(name, set),
        sweeper(name, () => "false,true", written, set),
      );
    }
    for (const helper of helpers) helper.show(field.value);
    const label = h("label", { htmlFor: id }, name);
    return h(
      "div",
      { className: `param ${kind}` },
      label,
      field,
      ...helpers.map((each) => each.element),
    );
  }
}

function slider(name: string, usual: number, set: (text: string) => void) {
  const least = usual > 0 ? 0 : Math.min(2 * usual, usual - 5);
  const [min, max] = [String(least), String(Math.max(2 * usual, usual + 6))];
  const element = h("input", { type: "range", min, max, ariaLabel: `Slide ${name}` });
  element.oninput = () => set(element.value);
  const show = (text: string) => {
    element.disabled = isSweep(text);
    if (WHOLE.test(text.trim())) element.value = text.trim();
  };
  return { element, show };
}

function tickBox(name: string, set: (text: string) => void) {
  const element = h("input", { type: "checkbox", ariaLabel: `Turn on ${name}` });
  element.onchange = () => set(String(element.checked));
  const show = (text: string) => {
    element.checked = text.trim().toLowerCase() === "true";
    element.indeterminate = isSweep(text);
  };
  return { element, show };
}

function sweeper(name: string, values: () => string, written: string, set: (text: string) => void) {
  let single = written;
  const element: HTMLElement = button("Sweep", () =>
    set(element.ariaPressed === "true" ? single : values()),
  );
  element.ariaLabel = `Sweep ${name}`;
  const show = (text: string) => {
    element.ariaPressed = String(isSweep(text));
    if (!isSweep(text)) single = text;
  };
  return { element, show };
}

function around(text: string, written: string): string {
  const middle = Number(WHOLE.test(text.trim()) ? text : written);
  const first = middle > 0 ? Math.max(1, middle - SWEEP_REACH) : middle - SWEEP_REACH;
  return `${first}..${middle + SWEEP_REACH}`;
}

export function isSweep(text: string): boolean {
  return /\.\.|,(?!\d{3}\b)/.test(text);
}
