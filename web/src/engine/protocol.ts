// web/build/protocol.py writes this file from rollin/page/protocol.py. Edit that.

/** `pasted` is real rolls, a notebook or a program's output, and no link holds it. `seconds` raises
 * the limit on time, and 0 leaves it. `output` names the one that real rolls are of. Only a worker
 * that is apart from the page is ever sent a `program`. "compare" asks whether AnyDice reads the
 * text otherwise. If it does, a problem says so. */
export interface Request {
  verb: "read" | "odds" | "roll" | "sim" | "fit" | "check" | "csv" | "save" | "notebook" | "compare";
  source: string;
  settings: Record<string, string>;
  dialect: string;
  view: View;
  fractions: boolean;
  everyRow: boolean;
  rng: string;
  seed: string;
  trials: string;
  rules: Record<string, string>;
  want: string;
  track: string;
  running: boolean;
  answers: string[];
  pasted: string;
  layout: Layout;
  drawsAll: boolean;
  seconds?: number;
  output?: string;
  program?: Program;
}

export type View = "exactly" | "at least" | "at most";

/** What has been said of a sheet of real rolls. */
export interface Layout {
  column: string[];
  counts: boolean;
  header: boolean | null;
  by: string | null;
}

/** A student's Python. `lab` is what the report calls the lab. */
export interface Program {
  file: string;
  text: string;
  lab: string;
}

export type Update = Controls | Reading | Made | Problem | Answer | Outputs | Sheet | Rolled | Checked;

export interface Controls {
  kind: "controls";
  controls: Control[];
  offers: Offers;
}

export interface Control {
  name: string;
  kind: "value" | "roll" | "ask";
  written: string;
}

/** The player's choices, the variables that can be tracked, and the text's `rng` and `seed`. Each
 * choice has an example of a rule of thumb. */
export interface Offers {
  choices: Record<string, string>;
  variables: string[];
  rng: string | null;
  seed: string | null;
}

export interface Reading {
  kind: "reading";
  reading: string;
  dialect: string;
}

/** A file that was asked for. `note` is for whoever saves it. */
export interface Made {
  kind: "file";
  text: string;
  note?: string;
}

/** `stretch` is in UTF-16 units, as the editor counts. `longer` is the `seconds` to ask for next,
 * if it was time that was lacking. `readAs` is a dialect to offer. `rule` names the choice whose
 * rule of thumb is at fault. */
export interface Problem {
  kind: "problem";
  message: string;
  hint: string;
  isTooLarge?: boolean;
  isOfSeed?: boolean;
  readAs?: string;
  rule?: string;
  stretch?: [number, number];
  longer?: number;
}

/** `settings` has the params that were set. `charts` are under each view, or else under "any". A
 * simulation brings its `csv` along, since its trials could take as long again. */
export interface Answer {
  kind: "answer";
  title: string;
  settings: string;
  headlines: Headline[];
  charts: Charts;
  report: (string | Table)[];
  notes: string[];
  isGame?: boolean;
  canDrawMore?: boolean;
  isTooLongForCsv?: boolean;
  csv?: string;
  seed?: string;
}

export interface Headline {
  label: string;
  text: string;
  detail: string;
}

export type Charts = Partial<Record<View | "any", Chart[]>>;

export type Chart = Plotted | Panels | Heat;

/** A series with no name is left out of the key. */
export interface Plotted {
  x: Axis;
  y: Axis;
  series: Series[];
  note: string;
  is_sideways: boolean;
  kind: "plot";
}

export interface Axis {
  title: string;
  scale: "linear" | "percent" | "log" | "count";
  labels: string[];
  span?: [number, number];
}

export interface Series {
  name: string;
  style: "bars" | "dots" | "line" | "steps" | "dashes" | "faint" | "band";
  marks: Mark[];
  colour: number;
}

/** `low` and `high` are the ends of a band, an interval or a proven range. */
export interface Mark {
  x: number;
  y?: number;
  label: string;
  text: string;
  low?: number;
  high?: number;
}

/** Small plots with one key, each under its name. */
export interface Panels {
  names: string[];
  plots: Plotted[];
  note: string;
  kind: "panels";
}

/** Cells are shaded by `y`; or with a `key` of names and colours, `y` is a place in that. */
export interface Heat {
  down: Axis;
  across: Axis;
  measure: Axis;
  cells: Cell[];
  note: string;
  key: [string, string][];
  kind: "heat";
}

export interface Cell {
  row: number;
  column: number;
  y?: number;
  text: string;
}

export interface Table {
  header: string[];
  rows: string[][];
  bars: number[];
}

/** The outputs that real rolls could be of, if there are several. */
export interface Outputs {
  kind: "outputs";
  names: string[];
}

/** A sheet of real rolls, as it was read. */
export interface Sheet {
  kind: "sheet";
  columns: SheetColumn[];
  lines: SheetLine[];
  isCutShort: boolean;
  account: string;
  offers: Offer[];
}

export interface SheetColumn {
  letter: string;
  title: string;
  spec: string;
  isUsed: boolean;
}

/** `counted` has the places of the cells that count. */
export interface SheetLine {
  number: number;
  cells: string[];
  counted: number[];
}

export interface Offer {
  reading: string;
  layout: Layout;
}

/** `said` is what the program printed and what was typed, turn about, if it ever speaks.
 * `hasRolled` is false until the first die falls, as at a lab's opening question. */
export interface Rolled {
  kind: "rolled";
  title: string;
  rng: string;
  seed: string;
  said: string[] | null;
  question: Question | null;
  game: Game | null;
  hasRolled: boolean;
  failure: Problem | null;
  terms: Term[];
  isCutShort: boolean;
  results: [string, string][];
}

export interface Question {
  name: string;
  wanted: string;
  refused: string | null;
}

export interface Game {
  events: GameEvent[];
  dice: Held[];
  table: [string, string][];
  choice: Choice | null;
  ending: Ending | null;
}

export type GameEvent = Remark | NamedRoll;

export interface Remark {
  kind: "value" | "move" | "opponent" | "pick" | "best" | "cost";
  text: string;
}

/** The dice that set a variable. It became `value`, if the dice do not show that. */
export interface NamedRoll {
  kind: "roll";
  name: string;
  terms: Term[];
  value: string | null;
  isOpponents: boolean;
}

export interface Term {
  text: string;
  label: string | null;
  sides: number | null;
  total: string;
  dice: Die[];
}

/** `origin` has the faces that it showed, if they are not just its value. */
export interface Die {
  value: string;
  origin: string | null;
  isKept: boolean;
  notes: string[];
}

/** A variable that holds dice. Its first `kept` faces stayed from an earlier throw. */
export interface Held {
  name: string;
  faces: string[];
  sides: number | null;
  kept: number;
}

/** If the options are some of a `hand`, `dice` has each one's faces. */
export interface Choice {
  title: string;
  options: string[];
  hand: Held | null;
  dice: string[][];
}

export interface Ending {
  text: string;
  detail: string;
  hidden: NamedRoll[];
}

export interface Checked {
  kind: "checked";
  heading: string;
  isFaulty: boolean;
  findings: Finding[];
  notes: string[];
}

export interface Finding {
  message: string;
  evidence: string;
}

/** The build writes this into the page, so that the editor keeps no list of its own. */
export interface Vocabulary {
  keywords: string[];
  statements: string[];
  functions: Function[];
  dialects: string[];
  generators: Record<string, string>;
}

export interface Function {
  usage: string;
  words: string;
}
