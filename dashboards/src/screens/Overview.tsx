import { useEffect, useMemo } from "preact/hooks";
import { type Lane, Lanes } from "../components/Lanes";
import { Panel, Stat } from "../components/Layout";
import { Ranking } from "../components/Ranking";
import { Loaded } from "../components/States";
import { type Column, Table } from "../components/Table";
import { capitalize, compact, count, duration, period, plural, sum } from "../lib/format";
import { actorLink, objectLink } from "../lib/links";
import { refresh, useQuery } from "../lib/queries";
import { linkTo, scopeOf, useParams } from "../lib/router";
import { type ByOrigin, origins, type Overview, severities } from "../lib/types";
import { NoEvents } from "../records/Absence";
import { Identity, ObjectName, Tally } from "../records/Labels";
import { SourceHealth } from "../records/SourceHealth";
import { Page } from "../shell/Page";

const topRows = 6;
const refreshMilliseconds = 60_000;

function Stats({ overview: { violations, edits, events, notEvaluated, sources } }: { overview: Overview }) {
  const { critical, high } = violations.bySeverity;
  const unreached = sum(notEvaluated.map((rule) => rule.count));
  return (
    <div class="stats">
      <Stat
        label="Critical and high"
        value={critical + high}
        note={`of ${plural(sum(Object.values(violations.bySeverity)), "violation")}`}
        link={linkTo("violations", { severity: "critical,high" })}
        style={critical + high ? "tone-bad" : unreached ? "" : "tone-good"}
      />
      <Stat
        label="Manual edits"
        value={edits.manual}
        note={`of ${plural(sum(Object.values(edits)), "edit")}`}
        link={linkTo("edits", { origin: "manual" })}
        style="origin-manual"
      />
      <Stat
        label="Events"
        value={events}
        note={useParams().cluster ?? `from ${plural(sources.clusters.length, "cluster")}`}
        link={linkTo("events")}
      />
      <Stat
        label="Could not look"
        value={unreached}
        note={unreached ? `checks, by ${plural(notEvaluated.length, "rule")}` : "every check was made"}
        link={linkTo("coverage")}
        style={unreached ? "tone-blind" : ""}
      />
    </div>
  );
}

function Activity({ series }: Pick<Overview, "series">) {
  const buckets = useMemo(() => ({ starts: series.times, seconds: series.stepSeconds }), [series]);
  const lanes: Lane[] = [
    ...origins.map((origin) => ({
      label: capitalize(origin),
      style: `origin-${origin}`,
      link: linkTo("edits", { origin }),
      values: series[origin],
    })),
    { label: "Violations", style: "tone-bad", link: linkTo("violations"), values: series.violations },
  ];
  return (
    <Panel
      title="Edits over time"
      aside={<span class="sub">{duration(series.stepSeconds)} a bar, each row to its own scale</span>}
    >
      <Lanes buckets={buckets} lanes={lanes} />
    </Panel>
  );
}

function Violations({ violations: { bySeverity, byRule } }: Pick<Overview, "violations">) {
  return (
    <Panel title="Violations" more={linkTo("violations")}>
      <div class="stack">
        <div class="severities">
          {severities.map((severity) => (
            <a
              class={`severity-count ${bySeverity[severity] ? `severity-${severity}` : "tone-neutral"}`}
              href={linkTo("violations", { severity })}
            >
              <strong>{compact(bySeverity[severity])}</strong>
              {severity}
            </a>
          ))}
        </div>
        <Ranking
          empty="No rule fired in this period."
          ranks={byRule.slice(0, topRows).map(({ rule, severity, count: value }) => ({
            label: rule,
            value,
            link: linkTo("violations", { rule, severity }),
            style: `severity-${severity}`,
          }))}
        />
      </div>
    </Panel>
  );
}

const tallies: Column<{ edits: ByOrigin; violations: number }>[] = [
  { title: "Manual", style: "number", cell: ({ edits }) => <Tally value={edits.manual} /> },
  { title: "All edits", style: "number", cell: ({ edits }) => count(sum(Object.values(edits))) },
  { title: "Violations", style: "number", cell: ({ violations }) => <Tally value={violations} tone="bad" /> },
];

function Tops({ overview: { topActors, topObjects } }: { overview: Overview }) {
  return (
    <div class="halves">
      <Panel flush title="Top actors" more={linkTo("actors")}>
        <Table
          rows={topActors.slice(0, topRows)}
          link={({ name }) => actorLink(name)}
          columns={[
            {
              title: "Actor",
              cell: ({ name }) => <Identity name={name} />,
            },
            ...tallies,
          ]}
        />
      </Panel>
      <Panel flush title="Top objects" more={linkTo("objects")}>
        <Table
          rows={topObjects.slice(0, topRows)}
          link={objectLink}
          columns={[
            {
              title: "Object",
              cell: (row) => (
                <span class="one-line">
                  <ObjectName {...row} />
                </span>
              ),
            },
            ...tallies,
          ]}
        />
      </Panel>
    </div>
  );
}

function Figures({ overview }: { overview: Overview }) {
  if (!overview.since || !overview.events)
    return (
      <Panel flush>
        <NoEvents />
      </Panel>
    );
  return (
    <>
      <Stats overview={overview} />
      <div class="main-and-side">
        <Activity series={overview.series} />
        <Violations violations={overview.violations} />
      </div>
      <Tops overview={overview} />
    </>
  );
}

export function OverviewScreen() {
  const query = useQuery<Overview>("overview", scopeOf(useParams()));
  const { since, until } = query.data ?? {};
  useEffect(() => {
    const timer = setInterval(() => {
      if (!document.hidden) refresh();
    }, refreshMilliseconds);
    return () => clearInterval(timer);
  }, []);
  return (
    <Page
      title="Overview"
      subtitle={since && until ? `${period(since, until)} UTC` : "Who changed what, and whether it was allowed"}
    >
      <Loaded query={query}>
        {(overview) => (
          <>
            <Figures overview={overview} />
            <SourceHealth sources={overview.sources} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
