import { useMemo } from "preact/hooks";
import { briefPair, type DiffRow, diffRows, inReadingOrder, overlap } from "../lib/diff";
import { plural } from "../lib/format";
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
      <Capped
        items={inReadingOrder(changes).sort((a, b) => Number(offends(b)) - Number(offends(a)))}
        first={8}
        noun="field"
      >
        {(change) => <Field change={change} offending={offends(change) && changes.length > 1} />}
      </Capped>
    </div>
  );
}

/** The most telling change in two lines, for a table. */
export function ChangeSummary({ changes, verb }: { changes: Change[] | null; verb: string }) {
  if (!changes) return <span class="unseen">not in the log</span>;
  const [first] = inReadingOrder(changes);
  if (!first) return <span class="muted">none</span>;
  if (verb !== "patch" && verb !== "update")
    return <span class="muted">the whole object, {plural(changes.length, "field")}</span>;
  const [before, after] = briefPair(first.old, first.new);
  return (
    <>
      <span class="one-line">
        <code class="clip">{first.path || "/"}</code>
        {changes.length > 1 && <span class="sub">+{changes.length - 1} more</span>}
      </span>
      <code class="one-line">
        {before && <del>{before}</del>}
        {before && <span class="muted">{after ? "→" : "removed"}</span>}
        {after && <ins>{after}</ins>}
      </code>
    </>
  );
}
