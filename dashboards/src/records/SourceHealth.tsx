import { Panel } from "../components/Layout";
import { type Column, Table } from "../components/Table";
import { ago, plural } from "../lib/format";
import { linkTo } from "../lib/router";
import type { Sources } from "../lib/types";

interface Health {
  source: string;
  tone: string;
  state: string;
  detail: string;
}

// Leases alone keep a running cluster from being silent this long.
const silenceSeconds = 15 * 60;

function healthOf({ clusters, gaps, quarantine }: Sources): Health[] {
  return [
    ...gaps.map(({ source, noticed, description }) => ({
      source,
      tone: "bad",
      state: "lost input",
      detail: `${description}, noticed ${ago(noticed)}`,
    })),
    ...quarantine.map(({ source, count: records, cause }) => ({
      source,
      tone: "warning",
      state: "quarantined",
      detail: `${plural(records, "record")}; the latest: ${cause}`,
    })),
    ...clusters.map(({ cluster, events, lastMinute, silentMinutes }) => {
      const live = Date.now() - Date.parse(lastMinute) < silenceSeconds * 1000;
      const holes = silentMinutes ? `; ${plural(silentMinutes, "minute")} without any` : "";
      return {
        source: `Cluster ${cluster}`,
        tone: live ? "good" : "neutral",
        state: live ? "receiving" : "silent",
        detail: `${plural(events, "event")}, the latest ${ago(lastMinute)}${holes}`,
      };
    }),
  ];
}

const healthColumns: Column<Health>[] = [
  { title: "State", style: "medium", cell: ({ tone, state }) => <span class={`badge tone-${tone}`}>{state}</span> },
  {
    title: "Source",
    style: "wide",
    cell: ({ source }) => (
      <span class="clip" title={source}>
        {source}
      </span>
    ),
  },
  { title: "Detail", cell: ({ detail }) => detail },
];

export function SourceHealth({ sources }: { sources: Sources }) {
  const rows = healthOf(sources);
  if (!rows.length) return null;
  return (
    <Panel flush title="Sources" more={linkTo("coverage")}>
      <Table rows={rows} columns={healthColumns} />
    </Panel>
  );
}
