import { useContext, useState } from "preact/hooks";
import { Code } from "../components/Code";
import { Filters, useFilters } from "../components/Filters";
import { Panel } from "../components/Layout";
import { Empty, Loaded, Notice } from "../components/States";
import { type Column, PagedTable } from "../components/Table";
import type { Bodies, Coverage, Finding, Period, Stream } from "../lib/evidenceTypes";
import { count, duration, period, plural, sum } from "../lib/format";
import { type Holdings, HoldingsContext } from "../lib/holdings";
import { requestLink } from "../lib/links";
import { useQuery } from "../lib/queries";
import type { Params } from "../lib/router";
import { NoEvents } from "../records/Absence";
import { Tally } from "../records/Labels";
import { Step } from "../records/Story";
import { Page } from "../shell/Page";

const filterNames = ["namespace"] as const;
// Coverage reads every event of its period, about a million a second.
const maxEventsByDefault = 2_000_000;
const firstRows = 8;
const faults = new Set(["secret-bodies", "rule-error"]);

export function PeriodNotice({ summary, complete }: Period) {
  return (
    <Notice tone={complete ? "good" : "blind"} icon="clock" title="Period.">
      {summary}
    </Notice>
  );
}

function Findings({ findings }: { findings: Finding[] }) {
  if (!findings.length)
    return (
      <Panel flush>
        <Empty tone="good" title="Nothing is known to be missing" />
      </Panel>
    );
  return (
    <Panel title="What the record lacks">
      <ol class="steps">
        {findings.map(({ kind, summary, fix, auditIDs }) => (
          <Step icon={faults.has(kind) ? "warning" : "blind"} style={faults.has(kind) ? "tone-bad" : "tone-warning"}>
            <div>
              <strong>{summary}</strong>
              <p class="muted">{fix}</p>
              <div class="row sub">
                {auditIDs.map((auditID) => (
                  <a class="link" href={requestLink({ auditID })}>
                    {auditID}
                  </a>
                ))}
              </div>
            </div>
          </Step>
        ))}
      </ol>
    </Panel>
  );
}

const bodyColumns: Column<Bodies>[] = [
  { title: "Writes", style: "number", cell: (row) => count(row.writes) },
  { title: "No body", style: "number", cell: (row) => <Tally value={row.withoutBodies} tone="blind" /> },
  { title: "No response", style: "number", cell: (row) => <Tally value={row.requestOnly} tone="blind" /> },
];

const statusTones = { covered: "good", "partly covered": "warning", "not covered": "blind" };

const namespaceColumns: Column<Coverage["namespaces"][number]>[] = [
  {
    title: "Status",
    style: "medium",
    cell: ({ status }) => <span class={`badge tone-${statusTones[status]}`}>{status}</span>,
  },
  {
    title: "Namespace",
    cell: ({ namespace }) => <span class="clip">{namespace || <span class="muted">cluster scope</span>}</span>,
  },
  { title: "Cluster", cell: ({ cluster }) => <span class="clip muted">{cluster}</span> },
  ...bodyColumns,
];

function Names({ names }: { names: string[] }) {
  const text = names.map((name) => name || "cluster scope").join(", ");
  return (
    <span class="two-lines muted" title={text}>
      {text}
    </span>
  );
}

const resourceColumns: Column<Coverage["resources"][number]>[] = [
  { title: "Resource", cell: (row) => row.resource },
  { title: "Namespaces", cell: (row) => <Names names={row.namespaces} /> },
  { title: "Rules blinded", style: "wide", cell: (row) => <Names names={row.rules} /> },
  ...bodyColumns,
];

const ruleColumns: Column<Coverage["rules"][number]>[] = [
  {
    title: "Rule",
    cell: (row) => (
      <>
        {row.rule} {row.error && <span class="badge tone-bad">failed</span>}
      </>
    ),
  },
  { title: "Reason", style: "wide", cell: (row) => row.reason },
  { title: "Namespaces", cell: (row) => <Names names={row.namespaces} /> },
  { title: "Checks", style: "number", cell: (row) => count(row.count) },
];

function Silences({ silenceCount, silences }: Stream) {
  const [longest] = silences.toSorted((a, b) => b.seconds - a.seconds);
  if (!longest) return <span class="badge tone-good">none</span>;
  return (
    <>
      <span class="badge tone-blind">{plural(silenceCount, "silence")}</span>
      <div class="sub">
        the longest {duration(longest.seconds)}, {period(longest.from, longest.until)}
      </div>
    </>
  );
}

const streamColumns: Column<Stream>[] = [
  { title: "Name", cell: ({ name }) => <span class="clip">{name}</span> },
  {
    title: "Heard (UTC)",
    cell: ({ first, last }) => (first && last ? period(first, last) : <span class="unseen">never</span>),
  },
  { title: "Silences", style: "wide", cell: (row) => <Silences {...row} /> },
  { title: "Events", style: "number", cell: ({ events }) => count(events) },
];

function Listing<T>({ title, rows, columns }: { title: string; rows: T[]; columns: Column<T>[] }) {
  const [shown, setShown] = useState(firstRows);
  if (!rows.length) return null;
  const more = shown < rows.length ? () => setShown(shown + 100) : undefined;
  return (
    <Panel flush title={title}>
      <PagedTable pages={{ data: rows.slice(0, shown), more }} columns={columns} empty={null} />
    </Panel>
  );
}

function Survey({ coverage }: { coverage: Coverage }) {
  if (!coverage.events)
    return (
      <Panel flush>
        <NoEvents />
      </Panel>
    );
  return (
    <>
      <PeriodNotice {...coverage.period} />
      <div class="halves">
        <Findings findings={coverage.findings} />
        {coverage.policy && (
          <Panel
            title="The audit policy lines that mend it"
            aside={
              <span class="sub">
                Put them first under <code>rules</code>
              </span>
            }
          >
            <div class="short">
              <Code text={coverage.policy} />
            </div>
          </Panel>
        )}
      </div>
      <Listing title="Namespaces" rows={coverage.namespaces} columns={namespaceColumns} />
      <Listing title="Resources logged without bodies" rows={coverage.resources} columns={resourceColumns} />
      <Listing title="Rules that could not look" rows={coverage.rules} columns={ruleColumns} />
      <Listing
        title="Clusters and apiservers"
        rows={[...coverage.clusters, ...coverage.apiservers]}
        columns={streamColumns}
      />
    </>
  );
}

/** The start of about the last `maxEventsByDefault` events, if there are more. */
function recentStart({ held, sources }: Holdings): string | undefined {
  const share = maxEventsByDefault / sum(sources.clusters.map(({ events }) => events));
  if (share >= 1 || !held.since || !held.until) return undefined;
  const [first, last] = [Date.parse(held.since), Date.parse(held.until)];
  return new Date(last - (last - first) * share).toISOString();
}

function Measured({ filters, holdings }: { filters: Params; holdings: Holdings }) {
  const start = filters.since || filters.until ? undefined : recentStart(holdings);
  const query = useQuery<Coverage>("coverage", { ...filters, since: start ?? filters.since, limit: "2" });
  return (
    <>
      {start && (
        <Notice title="Only the latest part of this large database is surveyed.">Choose a period for any other.</Notice>
      )}
      <Loaded query={query}>{(coverage) => <Survey coverage={coverage} />}</Loaded>
    </>
  );
}

export function CoverageScreen() {
  const filters = useFilters(filterNames);
  return (
    <Page title="Coverage" subtitle="What the audit log shows, and what it cannot">
      <Filters names={filterNames} />
      <Loaded query={useContext(HoldingsContext)}>
        {(holdings) => <Measured filters={filters} holdings={holdings} />}
      </Loaded>
    </Page>
  );
}
