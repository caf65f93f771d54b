import { Filters, useFilters } from "../components/Filters";
import { Panel } from "../components/Layout";
import { usePages } from "../lib/queries";
import type { Edit } from "../lib/types";
import { Caveats, NoMatches } from "../records/Absence";
import { EditList } from "../records/Lists";
import { Page } from "../shell/Page";

const filterNames = ["origin", "outcome", "actor", "resource", "namespace", "name", "path", "from", "to"] as const;

export function EditsScreen() {
  const pages = usePages<Edit>("edits", { ...useFilters(filterNames), limit: "50" });
  return (
    <Page title="Edits" subtitle="Every write, with what it changed from and to">
      <Filters names={filterNames} />
      <Caveats metadata={pages.metadata} />
      <Panel flush>
        <EditList pages={pages} empty={<NoMatches noun="edits" />} />
      </Panel>
    </Page>
  );
}
