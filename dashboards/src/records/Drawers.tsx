import { Dialog } from "../components/Dialog";
import { Diff } from "../components/Diff";
import { Empty, Loaded, Notice } from "../components/States";
import { noDrawer, violationLink } from "../lib/links";
import { useQuery } from "../lib/queries";
import { type Params, setParams, useParams } from "../lib/router";
import type { Explanation, List, Violation } from "../lib/types";
import { SeverityBadge } from "./Labels";
import { Chain, Missed, RawEvent, RequestFacts, Reverted, Section } from "./Story";
import { TriageBadge, TriagePanel } from "./Triage";

function useExplanations(id: string, time?: string) {
  return useQuery<List<Explanation>>(`explain/${encodeURIComponent(id)}`, { since: time, until: time });
}

function ViolationChain({ violation }: { violation: Violation }) {
  const explanations = useExplanations(violation.id);
  if (explanations.error?.status === 404) return <p class="muted">Retention has removed its events.</p>;
  return <Loaded query={explanations}>{({ items }) => <Chain chain={items[0]?.chain ?? []} />}</Loaded>;
}

function ViolationStory({ violation }: { violation: Violation }) {
  return (
    <>
      <div class="stack">
        <div class="row">
          <SeverityBadge severity={violation.severity} />
          <code>{violation.rule}</code>
          <TriageBadge triage={violation.triage} />
          {violation.provisional && (
            <span class="badge tone-blind" title="A late event may overturn it">
              provisional
            </span>
          )}
        </div>
        <p class="lead">{violation.message}</p>
        {violation.description && <p class="muted">{violation.description}</p>}
      </div>
      <RequestFacts request={violation} />
      {(violation.changes?.length !== 0 || violation.gap) && (
        <Section title={violation.outcome === "applied" ? "What changed" : "What it tried to change"}>
          {!violation.actor && violation.gap && <Missed gap={violation.gap} />}
          <Diff changes={violation.changes} offending={violation.path} />
          <Reverted revert={violation.reverted} />
        </Section>
      )}
      <Section title="Access chain">
        <ViolationChain violation={violation} />
      </Section>
      {violation.advice && (
        <Section title="What to do">
          <p>{violation.advice}</p>
        </Section>
      )}
      <Section title="Triage">
        <TriagePanel violation={violation} />
      </Section>
      <RawEvent request={violation} />
    </>
  );
}

function ViolationDetails({ id }: { id: string }) {
  const violation = useQuery<Violation>(`violations/${encodeURIComponent(id)}`);
  return <Loaded query={violation}>{(found) => <ViolationStory violation={found} />}</Loaded>;
}

function RequestStory({ request, chain, violations: all, notEvaluated }: Explanation) {
  const violations = all.filter(({ actor }) => actor);
  return (
    <>
      <RequestFacts request={request} />
      {violations.length + notEvaluated.length > 0 && (
        <Section title="Verdicts">
          {violations.map((violation) => (
            <p>
              <SeverityBadge severity={violation.severity} /> <a href={violationLink(violation)}>{violation.message}</a>
            </p>
          ))}
          {notEvaluated.map(({ rule, reason }) => (
            <Notice tone="blind" title={`${rule} could not look:`}>
              {reason}
            </Notice>
          ))}
        </Section>
      )}
      {"changes" in request && (
        <Section title={request.outcome === "applied" ? "What changed" : "What it tried to change"}>
          <Diff changes={request.changes} />
          <Reverted revert={request.reverted} />
          {request.gap && <Missed gap={request.gap} violations={request.violations} />}
        </Section>
      )}
      <Section title="Access chain">
        <Chain chain={chain} />
      </Section>
      <RawEvent request={request} />
    </>
  );
}

function RequestDetails({ id, params }: { id: string; params: Params }) {
  return (
    <Loaded query={useExplanations(id, params.time)}>
      {({ items }) => {
        const meant = items.find(({ request }) => request.object.name === params.item) ?? items[0];
        return meant ? <RequestStory {...meant} /> : <Empty icon="search" title="No request has this audit ID" />;
      }}
    </Loaded>
  );
}

/** The violation or request that the URL names, over any screen. */
export function Drawers() {
  const params = useParams();
  const { violation, request } = params;
  if (!violation && !request) return null;
  return (
    <Dialog drawer title={violation ? "Violation" : "Request"} onClose={() => setParams(noDrawer)}>
      {violation ? (
        <ViolationDetails key={violation} id={violation} />
      ) : (
        <RequestDetails key={request} id={request ?? ""} params={params} />
      )}
    </Dialog>
  );
}
