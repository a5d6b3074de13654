/** Colours and completions. Only the engine parses: these go by the look of a word. */

import built from "virtual:built";
import {
  type Completion,
  type CompletionContext,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { indentService, LanguageSupport, StreamLanguage, syntaxTree } from "@codemirror/language";
import grammar from "../../../editors/vscode/syntaxes/rollin.tmLanguage.json";

const { keywords, statements, functions } = built.vocabulary;
const DEFINED = /(?:\b(?:def|for|ask|param) +|^[ \t]*(?=.*=))([\p{L}_][\p{L}\p{N}_]*)/gmu;

/** The part of TextMate's format that `editors/grammar.py` writes. */
interface Written {
  include?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Record<string, { name: string } | undefined>;
  patterns?: Written[];
}

interface Rule {
  pattern: RegExp;
  /** The style of each of the pattern's groups, after that of the whole. */
  styles: (string | null)[];
  /** If this rule begins a stretch, the rules within it. The first of them ends it. */
  inside?: () => Rule[];
}

const STYLES: [RegExp, string][] = [
  [/^comment/, "comment"],
  [/^(keyword\.control|constant\.language)/, "keyword"],
  [/^constant\.numeric\.dice/, "atom"],
  [/^constant\.numeric/, "number"],
  [/^(string|constant\.character)/, "string"],
  [/\.function\./, "variableName.function"],
];
const STATES: Record<string, Written> = grammar.repository;

/** JavaScript's own `\w` has only English letters. */
function compiled(pattern: string): RegExp {
  const wide = pattern.replaceAll("[^\\W\\d]", "[\\p{L}_]").replaceAll("\\w", "[\\p{L}\\p{N}_]");
  return new RegExp(wide.replace("(?i)", ""), "iuy");
}

function rulesOf({ include, match, begin, end, captures = {}, patterns = [] }: Written): Rule[] {
  if (include) return STATES[include.slice(1)]?.patterns?.flatMap(rulesOf) ?? [];
  const styles: Rule["styles"] = [];
  for (const [group, scope] of Object.entries(captures)) {
    styles[Number(group)] = STYLES.find(([name]) => name.test(scope?.name ?? ""))?.[1] ?? null;
  }
  if (!begin || !end) return [{ pattern: compiled(match ?? ""), styles }];
  let inside: Rule[] | undefined; // Stretches nest without end, so each is made when it is met.
  const made = () => {
    inside ??= [{ pattern: compiled(end), styles }, ...patterns.flatMap(rulesOf)];
    return inside;
  };
  return [{ pattern: compiled(begin), styles, inside: made }];
}

const ROOT = grammar.patterns.flatMap(rulesOf);

function matchAt({ pattern }: Rule, line: string, at: number) {
  pattern.lastIndex = at;
  return pattern.exec(line);
}

/** The stretches that are open, and the pieces of the last match that are still to be given. */
type State = { open: Rule[][]; pieces: { length: number; style: string | null }[] };

function readPieces(line: string, at: number, state: State) {
  // Text that is left open ends with its line.
  const cut = at ? -1 : state.open.findIndex(([end]) => end && matchAt(end, "", 0));
  if (cut >= 0) state.open.length = cut;
  const rules = state.open.at(-1) ?? ROOT;
  for (const rule of rules) {
    const found = matchAt(rule, line, at);
    if (!found) continue;
    if (rule.inside) state.open.push(rule.inside());
    else if (rules !== ROOT && rule === rules[0]) state.open.pop();
    state.pieces = [...found]
      .map((text, group) => ({ length: text?.length ?? 0, style: rule.styles[group] ?? null }))
      .filter(({ length }, group) => length && (group || found.length === 1));
    return;
  }
}

const language = StreamLanguage.define<State>({
  languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*(else:|elif |until )$/ },
  startState: () => ({ open: [], pieces: [] }),
  token(stream, state) {
    if (stream.sol() || !state.pieces.length) {
      state.pieces = [];
      readPieces(stream.string, stream.pos, state);
    }
    const { length, style } = state.pieces.shift() ?? { length: 1, style: null };
    stream.pos += length;
    return style;
  },
});

const SNIPPETS: Record<string, string> = {
  param: "param #{1:name} = #{2:10}",
  output: 'output #{1:2d6} named "#{2:name}"',
  def: "def #{name}(#{}):\n\treturn #{}",
  for: "for #{1:i} in #{2:1..10}:\n\t#{}",
  repeat: "repeat:\n\t#{}\nuntil #{}",
  ask: 'ask #{1:name} "#{2:How many? }" in #{3:1..100}',
};

const FIXED: Completion[] = [
  ...[...keywords, ...statements].map((label) => {
    const snippet = SNIPPETS[label];
    const detail = snippet
      ?.replace(/#\{(?:\d:)?(.*?)\}/g, "$1")
      .split("\n")[0]
      ?.slice(label.length);
    const plain = { label, type: "keyword", detail };
    return snippet ? snippetCompletion(snippet, plain) : plain;
  }),
  ...functions.map(({ usage, words }) => {
    const label = usage.slice(0, usage.indexOf("("));
    const shown = {
      label,
      type: "function",
      detail: usage.slice(label.length),
      info: words || undefined,
    };
    return snippetCompletion(`${label}(#{})`, shown);
  }),
];

function complete(context: CompletionContext) {
  const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
  const inside = syntaxTree(context.state).resolveInner(context.pos, -1).name;
  if (!word || ["comment", "string", "atom", "number"].includes(inside)) return null;
  if (word.text.length < 2 && !context.explicit) return null;
  const names = [...context.state.doc.toString().matchAll(DEFINED)].map((match) => match[1] ?? "");
  const own = [...new Set(names)]
    .filter((label) => label !== word.text && !FIXED.some((each) => each.label === label))
    .map((label) => ({ label, type: "variable", boost: 1 }));
  return { from: word.from, options: [...own, ...FIXED] };
}

/** As the line above, and deeper after a colon. `else`, `elif` and `until` go under their opener. */
const indentation = indentService.of((context, position) => {
  const closer = context.textAfterPos(position).match(/^\s*(else|elif|until)\b/)?.[1];
  let { text, from } = context.lineAt(position, -1);
  if (!closer) return context.lineIndent(from, -1) + (/:\s*(#.*)?$/.test(text) ? context.unit : 0);
  const opener = closer === "until" ? /^\s*repeat\b/ : /^\s*(el)?if\b/;
  for (let deepest = context.lineIndent(from); from > 0; ) {
    ({ text, from } = context.lineAt(from - 1));
    const indent = context.lineIndent(from);
    if (!text.trim() || indent > deepest) continue;
    if (opener.test(text)) return indent;
    if (/^\s*(else|until)\b/.test(text)) deepest = indent - 1;
    else deepest = indent;
  }
  return null;
});

export const rollin = new LanguageSupport(language, [
  language.data.of({ autocomplete: complete }),
  indentation,
]);

/** AnyDice has colours, but no completions. Its comments run from one backslash to the next. */
export const anydice = StreamLanguage.define({
  startState: () => ({ isInComment: false }),
  token(stream, state) {
    if (state.isInComment || stream.eat("\\")) {
      stream.match(/^[^\\]*/);
      state.isInComment = !stream.eat("\\");
      return "comment";
    }
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(/^\d*d(?![a-z])\d*/)) return "atom";
    if (!stream.match(/^[a-z]+/)) stream.next();
    const words = /^(output|named|function|result|if|else|loop|over|set|to)$/;
    return words.test(stream.current()) ? "keyword" : null;
  },
});
