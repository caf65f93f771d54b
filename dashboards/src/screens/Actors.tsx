import { Filters, useFilters } from "../components/Filters";
import { Panel } from "../components/Layout";
import { type Column, PagedTable } from "../components/Table";
import { actorLink } from "../lib/links";
import { usePages } from "../lib/queries";
import type { ActorSummary } from "../lib/types";
import { NoMatches } from "../records/Absence";
import { Identity, OriginBadge, SharedBadge, Tally, Time } from "../records/Labels";
import { Page } from "../shell/Page";

const filterNames = ["origin", "actor", "resource", "namespace"] as const;

export function ActorBadges({ origins, shared }: ActorSummary) {
  return (
    <span class="row">
      {origins.map((origin) => (
        <OriginBadge origin={origin} />
      ))}
      {shared && <SharedBadge />}
    </span>
  );
}

const columns: Column<ActorSummary>[] = [
  {
    title: "Actor",
    cell: (row) => (
      <>
        <strong>
          <Identity name={row.name} />
        </strong>
        <span class="clip sub">
          {[row.clients.join(", "), row.as.length && `also as ${row.as.join(", ")}`].filter(Boolean).join(" · ")}
        </span>
      </>
    ),
  },
  { title: "Origin", style: "large", cell: (row) => <ActorBadges {...row} /> },
  { title: "Events", style: "number", cell: (row) => <Tally value={row.events} /> },
  { title: "Edits", style: "number", cell: (row) => <Tally value={row.edits} /> },
  { title: "Violations", style: "number", cell: (row) => <Tally value={row.violations} tone="bad" /> },
  { title: "Last seen (UTC)", style: "time", cell: (row) => <Time time={row.lastSeen} /> },
];

export function ActorsScreen() {
  const pages = usePages<ActorSummary>("actors", useFilters(filterNames));
  return (
    <Page title="Actors" subtitle="People, pipelines and controllers, under whatever identity they used">
      <Filters names={filterNames} />
      <Panel flush>
        <PagedTable
          pages={pages}
          columns={columns}
          link={({ name }) => actorLink(name)}
          empty={<NoMatches noun="actors" />}
        />
      </Panel>
    </Page>
  );
}
