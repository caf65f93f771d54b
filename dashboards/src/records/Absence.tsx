import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Code } from "../components/Code";
import { Empty, Loaded, Notice } from "../components/States";
import { count, period, plural } from "../lib/format";
import { HoldingsContext } from "../lib/holdings";
import { useQuery } from "../lib/queries";
import { linkTo, linkWith, type Params, pick, scopeOf, useParams } from "../lib/router";
import type { List, ListMetadata } from "../lib/types";

// What a list does not show, and why. "None" and "could not look" are different answers.

export function NoEvents() {
  const { since, until } = useContext(HoldingsContext).data?.held ?? {};
  if (since && until) {
    return (
      <Empty tone="blind" title="Could not look: no events in this scope">
        <p>The stored events run from {period(since, until)} UTC.</p>
        <a class="button" href={linkWith({ since: "", until: "", cluster: "", namespace: "" })}>
          Show everything
        </a>
      </Empty>
    );
  }
  return (
    <Empty icon="events" title="No events yet">
      <p>Point an apiserver's audit webhook at this server, or start it on a log file.</p>
      <Code text={"kubewitness setup --help\nkubewitness serve --follow /var/log/kubernetes/audit.log\n"} />
    </Empty>
  );
}

/** Its children, unless there was nothing to look at. */
function IfAnyEvents({ children }: { children: ComponentChildren }) {
  const params = useParams();
  const scope: Params = { ...scopeOf(params), ...pick(params, ["namespace"]) };
  const newest = useQuery<List<unknown>>("events", { ...scope, limit: "1", view: "summary" });
  return <Loaded query={newest}>{({ items }) => (items.length ? children : <NoEvents />)}</Loaded>;
}

export function NoMatches({ noun }: { noun: string }) {
  return (
    <IfAnyEvents>
      <Empty icon="search" title={`No ${noun} match`}>
        <p>Try a longer period or fewer filters. Names match whole; * is a wildcard.</p>
      </Empty>
    </IfAnyEvents>
  );
}

function Unreached({ count: checks, atLeast }: { count: number; atLeast: boolean }) {
  return (
    <>
      {atLeast && "At least "}
      {plural(checks, "check")} could not be made, mostly for want of a request's body or an earlier state.{" "}
      <a href={linkTo("coverage")}>See what the log lacks</a>
    </>
  );
}

export function NoViolations({ metadata }: { metadata?: ListMetadata }) {
  if (metadata?.notEvaluated?.count) {
    return (
      <Empty tone="blind" title="None found, but some rules could not look">
        <p>
          <Unreached {...metadata.notEvaluated} />
        </p>
      </Empty>
    );
  }
  return (
    <IfAnyEvents>
      <Empty tone="good" title="No violations">
        <p>None matches these filters, and every rule that applied here reached a verdict.</p>
      </Empty>
    </IfAnyEvents>
  );
}

export function NotEvaluated({ metadata }: { metadata?: ListMetadata }) {
  if (!metadata?.notEvaluated?.count) return null;
  return (
    <Notice tone="blind" title="Some rules could not look.">
      <Unreached {...metadata.notEvaluated} />
    </Notice>
  );
}

export function Caveats({ metadata }: { metadata?: Omit<ListMetadata, "continue"> }) {
  const { changesNotShown, undecided, warnings = [] } = metadata ?? {};
  return (
    <>
      {Boolean(changesNotShown) && (
        <Notice tone="blind" title="Not every edit could be searched.">
          The log does not show what {count(changesNotShown ?? 0)} of them changed.
        </Notice>
      )}
      {undecided && (
        <Notice
          tone="warning"
          title={`The expression failed on ${plural(undecided.count, "item")}, which are left out:`}
        >
          {undecided.reason}
        </Notice>
      )}
      {warnings.map((warning) => (
        <Notice tone="blind" title="Incomplete:">
          {warning}
        </Notice>
      ))}
    </>
  );
}
