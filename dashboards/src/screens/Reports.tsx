import { useState } from "preact/hooks";
import { Filters, useFilters } from "../components/Filters";
import { Icon } from "../components/Icon";
import { Disclosure, Panel, Stat, Toggle } from "../components/Layout";
import { Empty, Loaded, Notice } from "../components/States";
import { type Column, Table } from "../components/Table";
import { type ApiError, asApiError, download, urlOf } from "../lib/api";
import type { Control, Figure, Framework, Observation, Report } from "../lib/evidenceTypes";
import { count, plural } from "../lib/format";
import { useQuery } from "../lib/queries";
import { linkTo, linkWith, type Params, route, useParams } from "../lib/router";
import { EvidenceList } from "../records/Lists";
import { Page } from "../shell/Page";
import { PeriodNotice } from "./Coverage";

const filterNames = ["quarter", "namespace"] as const;
const evidenceRows = 10;
const formats = [
  { format: "html", label: "HTML", extension: "html" },
  { format: "markdown", label: "Markdown", extension: "md" },
  { format: "csv", label: "CSV", extension: "csv" },
  { format: "json", label: "JSON", extension: "json" },
];
// A log can show that something happened. It cannot show compliance, so nothing here is green.
const tones: Record<Observation, string> = { observed: "accent", "none observed": "neutral", "not covered": "blind" };

function Status({ status }: { status: Observation }) {
  return <span class={`badge tone-${tones[status]}`}>{status}</span>;
}

function Downloads({ framework, scope }: { framework: string; scope: Params }) {
  const [{ busy, error }, setProgress] = useState<{ busy?: boolean; error?: ApiError }>({});
  const save = (format: string, extension: string) => {
    setProgress({ busy: true });
    download(urlOf(`reports/${framework}`, { ...scope, format }), `kubewitness-${framework}.${extension}`).then(
      () => setProgress({}),
      (failure: unknown) => setProgress({ error: asApiError(failure) }),
    );
  };
  return (
    <div class="row push">
      {error && (
        <Notice tone="bad" title="Not saved.">
          {error.message}
        </Notice>
      )}
      {formats.map(({ format, label, extension }) => (
        <button class={format === "html" ? "primary" : ""} disabled={busy} onClick={() => save(format, extension)}>
          <Icon name="download" />
          {label}
        </button>
      ))}
    </div>
  );
}

function Controls({ controls, figures }: Report) {
  if (!controls.length) return null;
  const columns: Column<Control>[] = [
    { title: "Control", style: "medium", cell: ({ id }) => <strong>{id}</strong> },
    {
      title: "Subject",
      cell: ({ title, notes }) => (
        <>
          {title}
          <div class="sub">{notes.join(" ")}</div>
        </>
      ),
    },
    {
      title: "Evidence",
      style: "wide",
      cell: (control) =>
        figures
          .filter(({ id, count: found }) => found && control.figures.includes(id))
          .map((figure) => (
            <div class="usage sub">
              <span class="clip">{figure.title}</span>
              <span class="number">{count(figure.count)}</span>
            </div>
          )),
    },
    { title: "Status", style: "medium", cell: ({ status }) => <Status status={status} /> },
  ];
  return (
    <Panel flush title="Controls">
      <Table rows={controls} columns={columns} />
    </Panel>
  );
}

function FigureRow({ figure }: { figure: Figure }) {
  const aside = (
    <>
      {figure.count > 0 && <span class={`badge severity-${figure.severity ?? "info"}`}>{count(figure.count)}</span>}
      <span class="push">
        <Status status={figure.status} />
      </span>
    </>
  );
  return (
    <Disclosure title={figure.title} aside={aside}>
      <div class="stack panel-body">
        <p class="muted">
          {figure.description}{" "}
          {figure.count > figure.evidence.length && `These are the newest ${figure.evidence.length}.`}
        </p>
        {figure.limits.map((limit) => (
          <Notice tone="blind" title="Limit:">
            {limit}
          </Notice>
        ))}
      </div>
      {figure.evidence.length > 0 && <EvidenceList rows={figure.evidence} />}
    </Disclosure>
  );
}

function Contents({ report }: { report: Report }) {
  const { integrity, coverage, figures } = report;
  const { since, until } = report.period.asked;
  return (
    <>
      <PeriodNotice {...report.period} />
      <Notice tone={integrity.intact ? "good" : "bad"} title="Integrity.">
        {integrity.summary}
        {integrity.faults.map((fault) => (
          <div>{fault}</div>
        ))}
      </Notice>
      {coverage.findings.length > 0 && (
        <Notice tone="blind" title={`The record has ${plural(coverage.findings.length, "known shortcoming")}.`}>
          <a
            href={linkTo("coverage", {
              namespace: route.value.params.namespace,
              since: since ?? "",
              until: until ?? "",
            })}
          >
            See the coverage
          </a>
        </Notice>
      )}
      <div class="stats">
        {figures
          .filter(({ headline }) => headline)
          .map((figure) => (
            <Stat
              label={figure.title}
              value={figure.status === "not covered" ? undefined : figure.count}
              note={figure.status}
              style={figure.status === "not covered" ? "tone-blind" : ""}
            />
          ))}
      </div>
      <Controls {...report} />
      <Panel flush title="Evidence">
        {figures.map((figure) => (
          <FigureRow key={figure.id} figure={figure} />
        ))}
      </Panel>
    </>
  );
}

function Preview({ framework, scope }: { framework: string; scope: Params }) {
  const query = useQuery<Report>(`reports/${framework}`, { ...scope, limit: String(evidenceRows) });
  return <Loaded query={query}>{(report) => <Contents report={report} />}</Loaded>;
}

function Reports({ frameworks }: { frameworks: Framework[] }) {
  const params = useParams();
  const filters = useFilters(filterNames);
  const scope = {
    ...filters,
    ...(filters.quarter ? { since: "", until: "" } : {}),
    clusterScope: filters.namespace && params.clusterScope,
  };
  const chosen = frameworks.find(({ id }) => id === params.framework)?.id;
  return (
    <>
      <nav class="stats" aria-label="Framework">
        {frameworks.map(({ id, title, edition }) => (
          <a class="stat" href={linkWith({ framework: id })} aria-current={id === chosen} data-row>
            <span class="stat-label">{title}</span>
            <span class="muted">{edition}</span>
          </a>
        ))}
      </nav>
      <Filters names={filterNames}>
        {filters.namespace && <Toggle param="clusterScope" label="Also cluster scope" />}
        {chosen && <Downloads framework={chosen} scope={scope} />}
      </Filters>
      {chosen ? (
        <Preview framework={chosen} scope={scope} />
      ) : (
        <Panel flush>
          <Empty icon="report" title="Choose a period, then a report">
            <p>
              A report reads every event of its period. Save it as HTML, which prints well to PDF, or as Markdown, CSV
              or JSON.
            </p>
          </Empty>
        </Panel>
      )}
    </>
  );
}

export function ReportsScreen() {
  return (
    <Page title="Reports" subtitle="Evidence for an auditor, with every figure leading to its audit IDs">
      <Loaded query={useQuery<{ items: Framework[] }>("reports")}>
        {({ items }) => <Reports frameworks={items} />}
      </Loaded>
    </Page>
  );
}
