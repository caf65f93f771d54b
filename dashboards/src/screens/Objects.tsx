import { Filters, useFilters } from "../components/Filters";
import { Panel } from "../components/Layout";
import { type Column, PagedTable } from "../components/Table";
import { objectLink } from "../lib/links";
import { usePages } from "../lib/queries";
import type { Located } from "../lib/types";
import { NoMatches } from "../records/Absence";
import { Page } from "../shell/Page";

const filterNames = ["name", "resource", "namespace"] as const;

const columns: Column<Located>[] = [
  {
    title: "Name",
    style: "wide",
    cell: (row) => (
      <strong class="clip">
        <a href={objectLink(row)}>{row.object.name}</a>
      </strong>
    ),
  },
  {
    title: "Resource",
    style: "wide",
    cell: ({ object }) => (
      <span class="clip">
        {object.resource}
        <span class="muted">{object.group && `.${object.group}`}</span>
      </span>
    ),
  },
  { title: "Namespace", cell: ({ object }) => <span class="clip">{object.namespace}</span> },
  { title: "Cluster", cell: ({ cluster }) => <span class="clip muted">{cluster}</span> },
];

export function ObjectsScreen() {
  const pages = usePages<Located>("objects", { ...useFilters(filterNames), since: "", until: "" });
  return (
    <Page title="Objects" subtitle="Everything that has a history" without="period">
      <Filters names={filterNames} />
      <Panel flush>
        <PagedTable pages={pages} columns={columns} link={objectLink} empty={<NoMatches noun="objects" />} />
      </Panel>
    </Page>
  );
}
