import type { ComponentChildren } from "preact";
import { Yaml } from "../components/Code";
import { Diff } from "../components/Diff";
import { Icon, type IconName } from "../components/Icon";
import { Facts } from "../components/Layout";
import { Loaded, Notice } from "../components/States";
import { duration } from "../lib/format";
import { objectLink, requestLink } from "../lib/links";
import { useQuery } from "../lib/queries";
import type { Actor, ChainLink, EventSummary, Gap, Grant, List, Request, Revert, ViolationRef } from "../lib/types";
import {
  ActorName,
  ConfidenceBadge,
  ObjectName,
  OriginBadge,
  OutcomeBadge,
  SharedBadge,
  Time,
  ViolationBadges,
} from "./Labels";

// The parts that tell of one request.

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function Step({ icon, style, children }: { icon: IconName; style: string; children: ComponentChildren }) {
  return (
    <li class={`step ${style}`}>
      <Icon name={icon} />
      <div class="stack">{children}</div>
    </li>
  );
}

export function Binding({ cluster, grant }: { cluster: string; grant: Grant }) {
  const [kind = "", name = ""] = grant.binding.split("/");
  const object = {
    group: "rbac.authorization.k8s.io",
    resource: `${kind.toLowerCase()}s`,
    namespace: grant.namespace ?? "",
    name,
  };
  return <a href={objectLink({ cluster, object })}>{grant.binding}</a>;
}

function ActorFact({ actor, origin }: Pick<Request, "origin"> & { actor: Actor }) {
  return (
    <>
      <div class="row">
        <strong>
          <ActorName name={actor.name} />
        </strong>
        {origin && <OriginBadge origin={origin} />}
        <ConfidenceBadge confidence={actor.confidence} />
        {actor.shared && <SharedBadge />}
      </div>
      {actor.evidence.map((line) => (
        <div class="sub">{line}</div>
      ))}
    </>
  );
}

export function RequestFacts({ request }: { request: Request & Partial<EventSummary> }) {
  const { actor, grantedBy } = request;
  return (
    <Facts
      facts={{
        Actor: actor ? (
          <ActorFact actor={actor} origin={request.origin} />
        ) : (
          <span class="unseen">unknown: the log does not show who did this</span>
        ),
        "Acting as": actor?.as && <ActorName name={actor.as} />,
        Object: request.object.resource && <ObjectName {...request} />,
        URI: request.requestURI && <code>{request.requestURI}</code>,
        [actor ? "Request" : "Noticed at"]: (
          <div class="row">
            {request.verb}
            <OutcomeBadge outcome={request.outcome} />
            {request.code > 0 && <span class="muted">{request.code}</span>}
            <span class="muted">
              <Time time={request.time} /> UTC
            </span>
          </div>
        ),
        Client: request.userAgent ?? actor?.client,
        Address: request.address,
        "Allowed by": grantedBy && (
          <>
            <Binding cluster={request.cluster} grant={grantedBy} /> <span class="muted">giving {grantedBy.role}</span>
          </>
        ),
        "Audit ID": <code>{request.auditID}</code>,
      }}
    />
  );
}

export function Missed({ gap, violations }: { gap: Gap; violations?: ViolationRef[] }) {
  return (
    <>
      <Notice tone="blind" title="The log missed a write, and nobody is blamed for it.">
        Evidence: {gap.reason}. <ViolationBadges violations={violations} missed />
      </Notice>
      {gap.changes?.length ? <Diff changes={gap.changes} /> : null}
    </>
  );
}

export function Reverted({ revert }: { revert?: Revert }) {
  if (!revert) return null;
  return (
    <Notice icon="undo" title={`Reverted ${duration(revert.afterSeconds)} later`}>
      by <a href={requestLink({ auditID: revert.auditID })}>{revert.actor?.name ?? "an unknown actor"}</a>
    </Notice>
  );
}

const markers: Record<ChainLink["link"], [IconName, string]> = {
  refused: ["close", "tone-bad"],
  granted: ["key", "tone-warning"],
  minted: ["key", "tone-warning"],
  shell: ["shell", "tone-warning"],
  missed: ["blind", "tone-blind"],
  request: ["edit", "tone-accent"],
  reverted: ["undo", "tone-neutral"],
};

export function Chain({ chain }: { chain: ChainLink[] }) {
  return (
    <ol class="steps">
      {chain.map(({ link, summary, time, auditID, violations }) => (
        <Step icon={markers[link][0]} style={markers[link][1]}>
          <div>
            <div>{summary}</div>
            <div class="row sub">
              <Time time={time} />
              {auditID && link !== "request" && (
                <a class="link" href={requestLink({ auditID })}>
                  {auditID}
                </a>
              )}
              {link !== "request" && <ViolationBadges violations={violations} missed={link === "missed"} />}
            </div>
          </div>
        </Step>
      ))}
    </ol>
  );
}

function StoredEvents({ request: { auditID, time } }: { request: Request }) {
  const events = useQuery<List<object>>("events", { auditID, since: time, until: time });
  return (
    <Loaded query={events}>
      {({ items }) =>
        items.length ? items.map((event) => <Yaml value={event} />) : <p class="muted">Retention has removed it.</p>
      }
    </Loaded>
  );
}

export function RawEvent({ request }: { request: Request }) {
  return (
    <Section title="Raw event">
      <StoredEvents request={request} />
    </Section>
  );
}
