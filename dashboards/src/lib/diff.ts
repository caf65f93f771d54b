import { diffArrays } from "diff";
import { dump } from "js-yaml";

export function yamlLines(value: unknown): string[] {
  return value === undefined
    ? []
    : dump(value, { lineWidth: -1, noRefs: true, noArrayIndent: true, quotingType: '"' }).trimEnd().split("\n");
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

/** Whether one JSON Pointer is the other, or inside it. */
export function overlap(one: string, other: string): boolean {
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);
}
