import type { ComponentChildren } from "preact";
import { ChangeSummary } from "../components/Diff";
import { type Column, PagedTable, Table } from "../components/Table";
import type { Evidence } from "../lib/evidenceTypes";
import { requestLink, violationLink } from "../lib/links";
import type { Pages } from "../lib/queries";
import type { Edit, EventSummary, Request, Violation } from "../lib/types";
import { ObjectName, OutcomeBadge, SeverityBadge, Time, ViolationBadges, Who } from "./Labels";
import { TriageBadge } from "./Triage";

interface Props<T> {
  pages: Pages<T>;
  empty: ComponentChildren;
}

const time: Column<Request> = { title: "Time (UTC)", style: "time", cell: (row) => <Time time={row.time} /> };
const actor: Column<Request> = { title: "Actor", cell: (row) => <Who {...row} /> };
const object: Column<Request> = { title: "Object", cell: (row) => <ObjectName {...row} /> };
const verb: Column<Request> = {
  title: "Verb",
  style: "small",
  cell: (row) => (
    <>
      <span class="clip">{row.verb}</span>
      {row.outcome !== "applied" && <OutcomeBadge outcome={row.outcome} />}
    </>
  ),
};

const violationColumns = (withRule: boolean): Column<Violation>[] => [
  { title: "Severity", style: "small", cell: (row) => <SeverityBadge severity={row.severity} /> },
  {
    title: "Violation",
    style: "wide",
    cell: (row) => (
      <>
        <span class="two-lines">{row.message}</span>
        <span class="row sub">
          {withRule && row.rule}
          {row.outcome !== "applied" && <OutcomeBadge outcome={row.outcome} />}
          {row.triage?.state !== "open" && <TriageBadge triage={row.triage} />}
          {row.reverted && <span class="badge tone-neutral">reverted</span>}
        </span>
      </>
    ),
  },
  object,
  actor,
  time,
];

export function ViolationList({ withRule = true, ...props }: Props<Violation> & { withRule?: boolean }) {
  return <PagedTable {...props} columns={violationColumns(withRule)} link={violationLink} />;
}

const editColumns: Column<Edit>[] = [
  time,
  actor,
  verb,
  object,
  {
    title: "Change",
    style: "wide",
    cell: (row) => (
      <>
        <ChangeSummary changes={row.changes} verb={row.verb} />
        <span class="row badges">
          <ViolationBadges violations={row.violations} />
          {row.gap && (
            <span class="badge tone-blind" title={row.gap.reason}>
              follows a missed write
            </span>
          )}
        </span>
      </>
    ),
  },
];

export function EditList(props: Props<Edit>) {
  return <PagedTable {...props} columns={editColumns} link={requestLink} />;
}

const evidenceColumns: Column<Evidence>[] = [
  time,
  actor,
  verb,
  object,
  { title: "Detail", style: "wide", cell: (row) => <span class="two-lines">{row.detail}</span> },
];

export function EvidenceList({ rows }: { rows: Evidence[] }) {
  return <Table rows={rows} columns={evidenceColumns} link={requestLink} />;
}

function codeTone(code: number): string {
  return code === 401 || code === 403 ? "bad" : code >= 400 ? "warning" : "neutral";
}

const eventColumns: Column<EventSummary>[] = [
  time,
  actor,
  { title: "Verb", style: "small", cell: (row) => <span class="clip">{row.verb}</span> },
  {
    title: "Target",
    cell: (row) => (row.object.resource ? <ObjectName {...row} /> : <span class="clip">{row.requestURI}</span>),
  },
  {
    title: "Client",
    style: "time",
    cell: (row) => (
      <>
        <span class="clip" title={row.userAgent}>
          {row.userAgent}
        </span>
        <span class="clip sub">{row.address}</span>
      </>
    ),
  },
  {
    title: "Code",
    style: "tiny",
    cell: (row) =>
      row.code > 0 && (
        <span class={`badge tone-${codeTone(row.code)}`} title={row.stage}>
          {row.code}
        </span>
      ),
  },
];

export function EventList(props: Props<EventSummary>) {
  return <PagedTable {...props} columns={eventColumns} link={requestLink} />;
}
