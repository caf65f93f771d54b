import { Filters, useFilters } from "../components/Filters";
import { Icon } from "../components/Icon";
import { Panel } from "../components/Layout";
import { Empty, Notice } from "../components/States";
import { liveRows, useLive } from "../lib/live";
import { usePages } from "../lib/queries";
import { type Params, setParams, useParams } from "../lib/router";
import type { EventSummary } from "../lib/types";
import { Caveats, NoMatches } from "../records/Absence";
import { EventList } from "../records/Lists";
import { Page } from "../shell/Page";

const filterNames = [
  "origin",
  "verb",
  "outcome",
  "actor",
  "resource",
  "namespace",
  "name",
  "auditID",
  "where",
] as const;

function Search({ filters }: { filters: Params }) {
  const pages = usePages<EventSummary>("events", filters);
  return (
    <>
      <Caveats metadata={pages.metadata} />
      <Panel flush>
        <EventList pages={pages} empty={<NoMatches noun="events" />} />
      </Panel>
    </>
  );
}

function Tail({ filters }: { filters: Params }) {
  const { data, error } = useLive<EventSummary>("events", filters);
  return (
    <>
      {data && error && (
        <Notice tone="warning" title="The tail is interrupted, and will resume by itself.">
          {error.message}
        </Notice>
      )}
      <Panel flush>
        <EventList
          pages={data ? { data } : { error }}
          empty={<Empty icon="events" title="Waiting for a matching event" />}
        />
      </Panel>
    </>
  );
}

export function EventsScreen() {
  const filters = { ...useFilters(filterNames), view: "summary" };
  const live = Boolean(useParams().live);
  const subtitle = live ? (
    <span class="dot-label pulse tone-good">Live: the {liveRows} that came last</span>
  ) : (
    "The audit log itself, reads included"
  );
  return (
    <Page title="Events" subtitle={subtitle}>
      <Filters names={filterNames}>
        <button
          class={live ? "" : "primary"}
          onClick={() => setParams(live ? { live: "" } : { live: "true", until: "" })}
        >
          <Icon name={live ? "pause" : "play"} />
          {live ? "Stop" : "Live tail"}
        </button>
      </Filters>
      {live ? <Tail filters={filters} /> : <Search filters={filters} />}
    </Page>
  );
}
