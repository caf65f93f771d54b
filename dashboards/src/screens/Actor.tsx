import { Capped } from "../components/Capped";
import { Choice, Panel, Stat } from "../components/Layout";
import { Loaded } from "../components/States";
import { type Column, Table } from "../components/Table";
import { count, period } from "../lib/format";
import { usePages, useQuery } from "../lib/queries";
import { linkTo, linkWith, type Params, scopeOf, useParams } from "../lib/router";
import type { Activity, ActorProfile, Edit, Usage, Via, Violation } from "../lib/types";
import { NoMatches, NoViolations } from "../records/Absence";
import { ConfidenceBadge, Identity, OriginBadge, Tally, Time } from "../records/Labels";
import { EditList, ViolationList } from "../records/Lists";
import { Binding } from "../records/Story";
import { Page } from "../shell/Page";
import { ActorBadges } from "./Actors";

const ways: Record<Via, string> = {
  credential: "A credential",
  token: "A minted token",
  impersonation: "Impersonation",
  proxy: "An access proxy",
  shell: "A shell in its pod",
};

function Activities({
  title,
  remark,
  rows,
  show,
}: {
  title: string;
  remark: string;
  rows: Activity[];
  show: "as" | "name";
}) {
  if (!rows.length) return null;
  const columns: Column<Activity>[] = [
    {
      title: show === "as" ? "Acting as" : "Actor",
      cell: (row) => (
        <>
          <Identity name={row[show]} />
          <span class="sub two-lines">{row.evidence.join("; ")}</span>
        </>
      ),
    },
    { title: "Through", style: "time", cell: (row) => ways[row.via] },
    { title: "Origin", style: "medium", cell: (row) => <OriginBadge origin={row.origin} /> },
    { title: "Confidence", style: "small", cell: (row) => <ConfidenceBadge confidence={row.confidence} /> },
    { title: "Events", style: "number", cell: (row) => <Tally value={row.events} /> },
    { title: "Edits", style: "number", cell: (row) => <Tally value={row.edits} /> },
  ];
  return (
    <Panel flush title={title} aside={<span class="sub">{remark}</span>}>
      <Table rows={rows} columns={columns} />
    </Panel>
  );
}

function Usages({ title, usages }: { title: string; usages: Usage[] }) {
  return (
    <Panel title={title}>
      <Capped items={usages} first={5} noun="value">
        {({ value, events, firstSeen, lastSeen }) => (
          <div class="usage" title={`${value}\n${period(firstSeen, lastSeen)}`}>
            <span class="clip">{value || <span class="unseen">none given</span>}</span>
            <span class="number muted">{count(events)}</span>
          </div>
        )}
      </Capped>
    </Panel>
  );
}

const bindingColumns: Column<ActorProfile["bindings"][number]>[] = [
  { title: "Binding", cell: (row) => <Binding cluster={row.cluster} grant={row.grantedBy} /> },
  { title: "Role", cell: (row) => row.grantedBy.role },
  { title: "Acting as", cell: (row) => <Identity name={row.as} /> },
  { title: "First used (UTC)", style: "time", cell: (row) => <Time time={row.firstUsed} /> },
];

function Identities({ profile }: { profile: ActorProfile }) {
  return (
    <>
      <Activities title="Proven" remark="The log names them" rows={profile.proven} show="as" />
      <Activities title="Inferred" remark="Evidence leads to them" rows={profile.inferred} show="as" />
      <Activities
        title="Borrowed by others"
        remark="Done under this name, by someone else"
        rows={profile.byOthers}
        show="name"
      />
      <div class="columns">
        <Usages title="Credentials" usages={profile.credentials} />
        <Usages title="Clients" usages={profile.userAgents} />
        <Usages title="Addresses" usages={profile.addresses} />
      </div>
      {profile.bindings.length > 0 && (
        <Panel flush title="Bindings used">
          <Table rows={profile.bindings} columns={bindingColumns} />
        </Panel>
      )}
    </>
  );
}

function Edits({ filters }: { filters: Params }) {
  return (
    <Panel flush>
      <EditList pages={usePages<Edit>("edits", { ...filters, limit: "50" })} empty={<NoMatches noun="edits" />} />
    </Panel>
  );
}

function Violations({ filters }: { filters: Params }) {
  const pages = usePages<Violation>("violations", filters);
  return (
    <Panel flush>
      <ViolationList pages={pages} empty={<NoViolations metadata={pages.metadata} />} />
    </Panel>
  );
}

function Profile({ profile, params }: { profile: ActorProfile; params: Params }) {
  const filters = { ...scopeOf(params), actor: profile.name };
  return (
    <>
      <div class="stats">
        <Stat
          label="Violations"
          value={profile.violations}
          note="in this period"
          link={linkWith({ tab: "violations" })}
          style={profile.violations ? "tone-bad" : ""}
        />
        <Stat label="Edits" value={profile.edits} note="in this period" link={linkWith({ tab: "edits" })} />
        <Stat
          label="Events"
          value={profile.events}
          note={period(profile.firstSeen, profile.lastSeen)}
          link={linkTo("events", filters)}
        />
        <Stat
          label="Other identities"
          value={profile.as.length}
          note="that they acted as"
          link={linkWith({ tab: "" })}
        />
      </div>
      <Choice label="View" param="tab" choices={{ "": "Identity", edits: "Edits", violations: "Violations" }} />
      {params.tab === "edits" ? (
        <Edits filters={filters} />
      ) : params.tab === "violations" ? (
        <Violations filters={filters} />
      ) : (
        <Identities profile={profile} />
      )}
    </>
  );
}

export function ActorScreen() {
  const params = useParams();
  const name = params.name ?? "";
  const query = useQuery<ActorProfile>(`actors/${encodeURIComponent(name)}`, scopeOf(params));
  const subtitle = query.data && (
    <>
      <ActorBadges {...query.data} />
      {query.data.groups.length > 0 && <span class="clip">in {query.data.groups.join(", ")}</span>}
    </>
  );
  return (
    <Page title={name} subtitle={subtitle}>
      <Loaded query={query}>{(profile) => <Profile profile={profile} params={params} />}</Loaded>
    </Page>
  );
}
