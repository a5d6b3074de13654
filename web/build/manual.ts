/**
 * A Vite plugin that makes plain pages of the README, the docs and all that they link to.
 *
 * A path here is a file's or a folder's place in the repository. The pages lie in the same way.
 */

import { readdirSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { deflateSync } from "node:zlib";
import { Marked, Renderer } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import type { Plugin } from "vite";
import { isLab } from "../src/work.ts";

const ROOT = "..";
const PICTURE = /\.(png|svg)$/;
const [STYLE, SCRIPT] = ["manual/manual.css", "manual/theme.js"];
/** It runs before a page is drawn, and follows the choice that src/theme.ts keeps. */
const THEME =
  'try { document.documentElement.dataset.theme = localStorage.getItem("rollin.theme") ?? ""; } catch {}\n';

/** Gives the address of a path's page, as seen from the page that is being made. */
type Linker = (path: string) => string;

const read = (path: string) => readFileSync(posix.join(ROOT, path), "utf8");
const isFolder = (path: string) => statSync(posix.join(ROOT, path)).isDirectory();
const namesIn = (path: string) =>
  readdirSync(posix.join(ROOT, path)).filter((name) => !/^[._]/.test(name));
const escaped = (text: string) => text.replace(/[&<>"]/g, (each) => `&#${each.charCodeAt(0)};`);
const preformatted = (text: string) => `<pre tabindex="0"><code>${escaped(text)}</code></pre>`;

/** A folder with a README is shown as that. A link to what is not there fails the build. */
function shownFor(path: string): string {
  const hasReadme = isFolder(path) && namesIn(path).includes("README.md");
  return hasReadme ? posix.join(path, "README.md") : path;
}

function placeOf(path: string): string {
  if (PICTURE.test(path)) return `manual/${path}`;
  if (isFolder(path)) return posix.join("manual", path, "index.html");
  return `manual/${path.replace(/README\.md$/, "index").replace(/\.md$/, "")}.html`;
}

function fromMarkdown(path: string, linkTo: Linker): string {
  const marked = new Marked(gfmHeadingId(), {
    walkTokens(token) {
      if (token.type !== "link" && token.type !== "image") return;
      const [, target, fragment] = token.href.match(/^([^:#]+)(#.*|)$/) ?? [];
      if (target) token.href = linkTo(posix.join(posix.dirname(path), target)) + fragment;
    },
    renderer: {
      code({ text, lang }) {
        const file = lang?.match(/title="(.*?)"/)?.[1];
        return (file ? `<p class="file">${escaped(file)}</p>` : "") + preformatted(text);
      },
      table(token) {
        const table = Renderer.prototype.table.call(this, token);
        return `<div class="table" tabindex="0">${table.replaceAll("<th></th>", "<td></td>")}</div>`;
      },
    },
  });
  return marked.parse(read(path), { async: false });
}

function fromFolder(path: string, linkTo: Linker): string {
  const items = namesIn(path).map(
    (name) => `<li><a href="${linkTo(posix.join(path, name))}">${escaped(name)}</a></li>`,
  );
  return `<h1>${escaped(path)}</h1><ul>${items.join("")}</ul>`;
}

/** An experiment comes with a link that opens it, in the form that docs/page.md gives. */
function fromText(path: string, app: string): string {
  const source = read(path);
  const isAnyDice = path.includes("/anydice/");
  const work = {
    source,
    tab: isLab(source) ? "roll" : "odds",
    ...(isAnyDice && { dialect: "anydice" }),
  };
  const link = `${app}#1.${deflateSync(JSON.stringify(work)).toString("base64url")}`;
  const offer =
    path.endsWith(".dice") || isAnyDice ? `<p><a href="${link}">Open it in Rollin</a></p>` : "";
  return `<h1>${escaped(path)}</h1>${offer}${preformatted(source)}`;
}

function pageOf(path: string, reached: Set<string>): string {
  const relative = (place: string) => posix.relative(posix.dirname(placeOf(path)), place);
  const linkTo: Linker = (target) => {
    const shown = shownFor(target);
    reached.add(shown);
    return relative(placeOf(shown));
  };
  const app = relative("index.html");
  const body = isFolder(path)
    ? fromFolder(path, linkTo)
    : path.endsWith(".md")
      ? fromMarkdown(path, linkTo)
      : fromText(path, app);
  const title = body.match(/<h1.*?>(.*?)<\/h1>/)?.[1]?.replace(/<.*?>/g, "") ?? escaped(path);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'self'">
<title>${title} · Rollin's manual</title>
<link rel="icon" href="${relative("icon.svg")}">
<link rel="stylesheet" href="${relative(STYLE)}">
<script src="${relative(SCRIPT)}"></script>
<nav><a href="${linkTo("README.md")}">The manual</a> <a href="${app}">Back to the dice</a></nav>
<main>${body}</main>
</html>
`;
}

export function manual(): Plugin {
  return {
    name: "rollin-manual",
    generateBundle() {
      const emit = (fileName: string, source: string | Uint8Array) =>
        this.emitFile({ type: "asset", fileName, source });
      const docs = namesIn("docs").filter((name) => name.endsWith(".md"));
      const reached = new Set(["README.md", ...docs.map((name) => `docs/${name}`)]);
      // The loop also comes to each path that a page adds.
      for (const path of reached) {
        const isPicture = PICTURE.test(path);
        emit(
          placeOf(path),
          isPicture ? readFileSync(posix.join(ROOT, path)) : pageOf(path, reached),
        );
      }
      emit(STYLE, ["theme", "manual"].map((name) => read(`web/src/styles/${name}.css`)).join(""));
      emit(SCRIPT, THEME);
    },
  };
}
