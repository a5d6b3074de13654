/** What the page asks of `rollin.page`, and what comes back. */

export const VIEWS = ["exactly", "at least", "at most"] as const;
export type View = (typeof VIEWS)[number];

export interface Request {
  verb: "read" | "odds" | "roll" | "sim" | "fit" | "check" | "csv" | "save" | "notebook";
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
  track: string;
  running: boolean;
  answers: string[];
  /** Real rolls, a notebook or a program's output. It is no part of the work, so no link holds it. */
  pasted: string;
  layout: Layout;
  drawsAll: boolean;
  /** Only a worker that is apart from the page is ever sent one. */
  program?: Program;
}

/** What has been said of a sheet of real rolls. */
export interface Layout {
  column: string[];
  counts: boolean;
  header: boolean | null;
  by: string | null;
}

/** A sheet of real rolls as it was read. `counted` has the places of the cells that count. */
export interface Sheet {
  kind: "sheet";
  columns: { letter: string; title: string; spec: string; isUsed: boolean }[];
  lines: { number: number; cells: string[]; counted: number[] }[];
  isCutShort: boolean;
  account: string;
  offers: { reading: string; changes: Partial<Layout> }[];
}

/** A student's Python. `lab` is what the report calls the lab. */
export interface Program {
  file: string;
  text: string;
  lab: string;
}

export type Update =
  | { kind: "controls"; controls: Control[]; offers: Offers }
  | { kind: "reading"; reading: string; dialect: string }
  | Made
  | Problem
  | Answer
  | Sheet
  | Rolled
  | Checked;

/** A file that was asked for. `note` is for whoever saves it. */
export interface Made {
  kind: "file";
  text: string;
  note?: string;
}

export interface Control {
  name: string;
  kind: "value" | "roll" | "ask";
  written: string;
}

/** The player's choices, the variables that can be tracked, and the text's own `rng` and `seed`. */
export interface Offers {
  choices: string[];
  variables: string[];
  rng?: string;
  seed?: string;
}

export interface Problem {
  kind: "problem";
  message: string;
  hint: string;
  isTooLarge?: boolean;
  isAnyDice?: boolean;
  stretch?: [number, number];
}

export interface Answer {
  kind: "answer";
  title: string;
  /** The params that were set, such as "ac = 15". */
  settings: string;
  headlines: { label: string; text: string; detail: string }[];
  /** Under each view that they have, or else under "any". */
  charts: Partial<Record<View | "any", Chart[]>>;
  report: (string | Table)[];
  notes: string[];
  isGame?: boolean;
  canDrawMore?: boolean;
  /** A simulation brings its file along, since its trials could take as long again. */
  csv?: string;
  seed?: string;
}

export interface Table {
  header: string[];
  rows: string[][];
  bars: number[];
}

/** These mirror `rollin/render/charts/model.py`. A number only places a mark; `text` is the figure. */
export type Chart = Plotted | Heat;

export interface Axis {
  title: string;
  scale: "linear" | "percent" | "log";
  labels: string[];
}

export interface Mark {
  x: number;
  y?: number;
  label: string;
  text: string;
  low?: number;
  high?: number;
}

export interface Series {
  name: string;
  style: "bars" | "dots" | "line" | "steps" | "dashes" | "faint" | "band";
  marks: Mark[];
  colour: number;
}

export interface Plotted {
  kind: "plot";
  x: Axis;
  y: Axis;
  series: Series[];
  note: string;
  is_sideways: boolean;
}

export interface Heat {
  kind: "heat";
  down: Axis;
  across: Axis;
  measure: Axis;
  cells: { row: number; column: number; y?: number; text: string }[];
  note: string;
  key: [name: string, colour: string][];
}

export interface Rolled {
  kind: "rolled";
  title: string;
  rng: string;
  seed: string;
  /** What the program printed and what was typed, turn about. Null if it never speaks. */
  said: string[] | null;
  question: { name: string; wanted: string; refused: string | null } | null;
  game: Game | null;
  /** False until the first die falls, as at a lab's opening question. */
  hasRolled: boolean;
  failure: Problem | null;
  terms: Term[];
  isCutShort: boolean;
  results: [name: string, value: string][];
}

export interface Term {
  text: string;
  label: string | null;
  sides: number | null;
  total: string;
  dice: { value: string; from: string | null; isKept: boolean; notes: string[] }[];
}

export interface Game {
  events: GameEvent[];
  choice: Choice | null;
  ending: { text: string; detail: string } | null;
}

export type GameEvent =
  | { kind: "dice"; term: Term; isOpponents: boolean }
  | {
      kind: "value" | "position" | "move" | "opponent" | "pick" | "best" | "cost" | "end" | "total";
      text: string;
    };

/** If the options are some of a hand of dice, `dice` has each one's faces, in the hand's order. */
export interface Choice {
  name: string;
  options: string[];
  hand?: string[];
  dice?: string[][];
}

export interface Checked {
  kind: "checked";
  heading: string;
  isFaulty: boolean;
  findings: { message: string; evidence: string }[];
  notes: string[];
}

export interface Files {
  folder: string;
  /** The one wheel that holds compiled code. */
  compiled: string;
  sizes: Record<string, number>;
}

export type ToWorker = { files: Files } | { id: number; request: Request | null };

export type FromWorker =
  | { kind: "loading"; share: number }
  | { kind: "ready"; lock?: string }
  | { kind: "broken"; reason: string }
  | { kind: "listening" }
  | { kind: "update"; id: number; update: Update }
  | { kind: "began" | "done"; id: number };

/** What the build works out. */
export interface Built {
  engine: Files;
  vocabulary: {
    keywords: string[];
    statements: string[];
    functions: { usage: string; words: string }[];
    dialects: string[];
    generators: Record<string, string>;
  };
  first: { source: string; updates: Update[] };
  examples: { name: string; source: string }[];
  labs: { name: string; source: string }[];
}
