import { Yaml } from "../components/Code";
import { Choice, Panel, Toggle } from "../components/Layout";
import { Empty, Loaded, Notice } from "../components/States";
import { type Column, PagedTable } from "../components/Table";
import { brief } from "../lib/diff";
import { requestLink } from "../lib/links";
import { usePages, useQuery } from "../lib/queries";
import { linkTo, linkWith, type Params, pick, useParams } from "../lib/router";
import type { BlamedField, State } from "../lib/types";
import { Caveats } from "../records/Absence";
import { Time, Who } from "../records/Labels";
import { Timeline } from "../records/Timeline";
import { Page } from "../shell/Page";

const blameColumns: Column<BlamedField>[] = [
  { title: "Field", style: "wide", cell: ({ path }) => <code>{path}</code> },
  { title: "Value", cell: ({ value }) => <code class="two-lines">{brief(value).slice(0, 300)}</code> },
  {
    title: "Last set by",
    cell: (field) => (
      <>
        <Who {...field} />
        <span class="sub">{field.unknown}</span>
      </>
    ),
  },
  {
    title: "Time (UTC)",
    style: "time",
    cell: ({ auditID, time }) =>
      auditID &&
      time && (
        <a class="link" href={requestLink({ auditID, time })}>
          <Time time={time} />
        </a>
      ),
  },
];

function Blame({ query }: { query: Params }) {
  const pages = usePages<BlamedField>("blame", query);
  return (
    <>
      <Caveats metadata={pages.metadata} />
      <Panel flush>
        <PagedTable
          pages={pages}
          columns={blameColumns}
          empty={<Empty tone="blind" title="The log shows none of its fields" />}
        />
      </Panel>
    </>
  );
}

function Manifest({ query }: { query: Params }) {
  return (
    <Loaded query={useQuery<State>("show", query)}>
      {(state) => (
        <>
          {state.deleted && <Notice title="It has been deleted.">This is its last state.</Notice>}
          <Caveats metadata={state} />
          <Panel
            title="Manifest"
            aside={
              <span class="sub">
                written <Time time={state.time} /> UTC
              </span>
            }
          >
            <Yaml value={state.manifest} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}

function View({ object, params }: { object: Params; params: Params }) {
  const { tab, at, status, since, until } = params;
  if (tab !== "blame" && tab !== "manifest") return <Timeline query={{ ...object, status, since, until }} />;
  return (
    <>
      {at && (
        <Notice icon="clock" title={`As it stood at ${at}.`}>
          <a href={linkWith({ at: "" })}>Show the latest</a>
        </Notice>
      )}
      {tab === "blame" ? (
        <Blame query={{ ...object, at, status }} />
      ) : (
        <Manifest query={{ ...object, at, raw: status }} />
      )}
    </>
  );
}

export function ObjectScreen() {
  const params = useParams();
  // The object's cluster is "in", so that opening it does not narrow the scope of other screens.
  const object: Params = { ...pick(params, ["resource", "namespace", "name"]), cluster: params.in };
  const [resource = "", ...group] = (params.resource ?? "").split(".");
  const place = [
    params.namespace && `namespace ${params.namespace}`,
    params.in && `cluster ${params.in}`,
    group.join(".").replace(/^core$/, ""),
  ];
  return (
    <Page title={`${resource}/${params.name ?? ""}`} subtitle={place.filter(Boolean).join(" · ")} without="cluster">
      <div class="toolbar">
        <Choice label="View" param="tab" choices={{ "": "Timeline", blame: "Blame", manifest: "Manifest" }} />
        <Toggle param="status" label="Status and routine writes" />
        <a class="link" href={linkTo("violations", object)}>
          Its violations
        </a>
        <a class="link" href={linkTo("events", object)}>
          Its events
        </a>
      </div>
      <View object={object} params={params} />
    </Page>
  );
}
