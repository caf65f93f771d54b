import { Capped } from "../components/Capped";
import { Filters, useFilters } from "../components/Filters";
import { Choice, Disclosure, Panel } from "../components/Layout";
import { Loaded, Notice } from "../components/States";
import { count } from "../lib/format";
import { usePages, useQuery } from "../lib/queries";
import { type Params, useParams } from "../lib/router";
import { type Count, type List, severities, type Severity, type Violation } from "../lib/types";
import { NotEvaluated, NoViolations } from "../records/Absence";
import { ViolationList } from "../records/Lists";
import { Page } from "../shell/Page";

const filterNames = ["severity", "triage", "origin", "rule", "actor", "resource", "namespace", "name"] as const;

// What names a violation's group, in CEL.
const groupKeys = new Map([
  ["", "rule"],
  ["actor", "actor == null ? '(unknown)' : actor.name"],
  ["object", "[object['namespace'], object.resource, object.name].filter(part, part != '').join('/')"],
]);
// The server refuses to count by longer values than about this.
const keyLength = 150;
const maxCounts = 5000;
const openAtFirst = 3;

interface Group {
  name: string;
  counts: Map<Severity, number>;
}

/** The most severe first, then the largest. */
function toGroups(items: Count<[string, Severity]>[]): Group[] {
  const groups = new Map<string, Group>();
  for (const {
    value: [name, severity],
    count: violations,
  } of items.toSorted((a, b) => severities.indexOf(a.value[1]) - severities.indexOf(b.value[1]))) {
    const group = groups.get(name) ?? { name, counts: new Map<Severity, number>() };
    groups.set(name, group);
    group.counts.set(severity, violations);
  }
  return [...groups.values()];
}

function Members({ filters }: { filters: Params }) {
  const pages = usePages<Violation>("violations", { ...filters, limit: "10" });
  return <ViolationList pages={pages} empty={null} withRule={Boolean(useParams().group)} />;
}

function GroupRow({ group, filters, first }: { group: Group; filters: Params; first: boolean }) {
  const badges = [...group.counts].map(([severity, violations]) => (
    <span class={`badge severity-${severity}`}>
      {count(violations)} {severity}
    </span>
  ));
  return (
    <Disclosure title={group.name} aside={badges} openAtFirst={first}>
      <Members filters={filters} />
    </Disclosure>
  );
}

function Grouped({ filters, by }: { filters: Params; by: string }) {
  const key = `[${by}].map(key, size(key) > ${keyLength} ? key.substring(0, ${keyLength}) : key)[0]`;
  const counts = useQuery<List<Count<[string, Severity]>>>("violations", {
    ...filters,
    countBy: `[${key}, severity]`,
    limit: String(maxCounts),
  });
  return (
    <Loaded query={counts}>
      {({ items, metadata }) => {
        const groups = toGroups(items);
        if (!groups.length)
          return (
            <Panel flush>
              <NoViolations metadata={metadata} />
            </Panel>
          );
        return (
          <>
            <NotEvaluated metadata={metadata} />
            {(metadata.groups ?? 0) > maxCounts && (
              <Notice tone="warning" title="Only the largest groups are shown.">
                Narrow the filters to see the rest.
              </Notice>
            )}
            <Panel flush>
              <Capped items={groups} first={100} noun="group">
                {(group) => (
                  <GroupRow
                    key={group.name}
                    group={group}
                    first={groups.indexOf(group) < openAtFirst}
                    filters={{ ...filters, where: `${key} == ${JSON.stringify(group.name)}` }}
                  />
                )}
              </Capped>
            </Panel>
          </>
        );
      }}
    </Loaded>
  );
}

function Flat({ filters }: { filters: Params }) {
  const pages = usePages<Violation>("violations", filters);
  return (
    <>
      {Boolean(pages.data?.length) && <NotEvaluated metadata={pages.metadata} />}
      <Panel flush>
        <ViolationList pages={pages} empty={<NoViolations metadata={pages.metadata} />} />
      </Panel>
    </>
  );
}

export function ViolationsScreen() {
  const filters = useFilters(filterNames);
  const by = groupKeys.get(useParams().group ?? "");
  return (
    <Page title="Violations" subtitle="Requests that broke a rule, and who was behind them">
      <Filters names={filterNames} />
      <Choice
        label="Grouping"
        param="group"
        choices={{ "": "By rule", actor: "By actor", object: "By object", none: "Newest first" }}
      />
      {by ? <Grouped filters={filters} by={by} /> : <Flat filters={filters} />}
    </Page>
  );
}
