/** What passes between the page, its workers and its build. */

import type { Request, Update, Vocabulary } from "./protocol.ts";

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
  vocabulary: Vocabulary;
  first: { source: string; updates: Update[] };
  examples: { name: string; source: string }[];
  labs: { name: string; source: string }[];
}
