import { diffArrays } from "diff";
import { dump, type DumpOptions } from "js-yaml";
import type { Change } from "./types";

// The limits admit whatever the server stores.
const yamlStyle: DumpOptions = {
  lineWidth: -1,
  noRefs: true,
  seqNoIndent: true,
  quoteStyle: "double",
  maxDepth: 1024,
  maxOutputLength: Number.MAX_SAFE_INTEGER,
};

export function yamlLines(value: unknown): string[] {
  return value === undefined ? [] : dump(value, yamlStyle).trimEnd().split("\n");
}

export interface DiffRow {
  before?: string;
  after?: string;
  changed: boolean;
}

// Texts that differ by more lines than this are shown as replaced whole: aligning them takes quadratic time.
const maxEditLength = 1000;

function sideBySide(before: string[], after: string[]): DiffRow[] {
  const length = Math.max(before.length, after.length);
  return Array.from({ length }, (_, index) => ({ before: before[index], after: after[index], changed: true }));
}

/** Two values as YAML, with their equal lines aligned. */
export function diffRows(before: unknown, after: unknown): DiffRow[] {
  const [oldLines, newLines] = [yamlLines(before), yamlLines(after)];
  const runs = diffArrays(oldLines, newLines, { maxEditLength });
  if (!runs) return sideBySide(oldLines, newLines);
  return runs.flatMap((run, index) => {
    const [previous, next] = [runs[index - 1], runs[index + 1]];
    if (run.removed) return sideBySide(run.value, next?.added ? next.value : []);
    if (run.added) return previous?.removed ? [] : sideBySide([], run.value);
    return run.value.map((line) => ({ before: line, after: line, changed: false }));
  });
}

/** A value on one line. */
export function brief(value: unknown): string {
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

/** Two values for a table's cell. A long start that they share is cut, so that the difference shows. */
export function briefPair(before: unknown, after: unknown): [string, string] {
  const [one = "", other = ""] = [before, after].map((value) => (value === undefined ? "" : brief(value)));
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const cut = (text: string) => (shared > 12 ? `…${text.slice(shared - 8)}` : text).slice(0, 120);
  return [cut(one), cut(other)];
}

/** What an object is for comes before its metadata and status. */
export function inReadingOrder(changes: Change[]): Change[] {
  const rank = ({ path }: Change) => ["metadata", "status"].indexOf(path.split("/")[1] ?? "");
  return changes.toSorted((a, b) => rank(a) - rank(b));
}

/** Whether one JSON Pointer is the other, or inside it. */
export function overlap(one: string, other: string): boolean {
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);
}
