import { useMemo } from "preact/hooks";
import { brief, type DiffRow, diffRows, overlap } from "../lib/diff";
import type { Change } from "../lib/types";
import { Capped } from "./Capped";
import { Notice } from "./States";

function Line({ row }: { row: DiffRow }) {
  const style = (text: string | undefined, change: string) =>
    text === undefined ? "absent" : row.changed ? change : "same";
  return (
    <div class="diff-line">
      <code class={style(row.before, "removed")}>{row.before}</code>
      <code class={style(row.after, "added")}>{row.after}</code>
    </div>
  );
}

function Field({ change, offending }: { change: Change; offending: boolean }) {
  const rows = useMemo(() => diffRows(change.old, change.new), [change]);
  return (
    <>
      <div class="diff-path">
        <code>{change.path || "/"}</code>
        {offending && <span class="badge tone-bad">breaks the rule</span>}
      </div>
      <Capped items={rows} first={12} noun="line">
        {(row) => <Line row={row} />}
      </Capped>
    </>
  );
}

/** Old values on the left, new on the right. Changes at the path `offending` come first. */
export function Diff({ changes, offending }: { changes: Change[] | null; offending?: string }) {
  if (!changes) {
    return (
      <Notice tone="blind" title="The log does not show what changed.">
        It lacks this request's body, or the object's earlier state.
      </Notice>
    );
  }
  if (!changes.length) return <p class="muted">No field changed.</p>;
  const offends = (change: Change) => Boolean(offending && overlap(change.path, offending));
  return (
    <div class="diff">
      <Capped items={changes.toSorted((a, b) => Number(offends(b)) - Number(offends(a)))} first={8} noun="field">
        {(change) => <Field change={change} offending={offends(change) && changes.length > 1} />}
      </Capped>
    </div>
  );
}

/** The first change on one line, for a table. */
export function ChangeSummary({ changes }: { changes: Change[] | null }) {
  if (!changes) return <span class="unseen">not in the log</span>;
  const [first] = changes;
  if (!first) return <span class="muted">none</span>;
  return (
    <span class="change-summary">
      <code class="clip">
        {first.path || "/"}
        {changes.length > 1 && <span class="muted"> and {changes.length - 1} more</span>}
      </code>
      <code class="values">
        {first.old !== undefined && <del>{brief(first.old).slice(0, 120)}</del>}
        {first.new !== undefined && <ins>{brief(first.new).slice(0, 120)}</ins>}
      </code>
    </span>
  );
}
