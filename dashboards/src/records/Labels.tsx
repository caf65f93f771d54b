import { Icon } from "../components/Icon";
import type { Tone } from "../components/States";
import { count, dateTime } from "../lib/format";
import { actorLink, objectLink, objectName, violationLink } from "../lib/links";
import type { Attributed, Confidence, Located, Origin, Outcome, Severity, ViolationRef } from "../lib/types";
import { useContext } from "preact/hooks";
import { HoldingsContext } from "../lib/holdings";

export function Time({ time }: { time: string }) {
  return (
    <time dateTime={time} title={time}>
      {dateTime(time)}
    </time>
  );
}

export function SeverityBadge({ severity }: { severity: Severity }) {
  return <span class={`badge severity-${severity}`}>{severity}</span>;
}

export function OriginBadge({ origin }: { origin: Origin }) {
  return (
    <span class={`badge origin-${origin}`}>
      <Icon name={origin} />
      {origin}
    </span>
  );
}

const outcomeTones: Record<Outcome, Tone> = {
  applied: "good",
  "no-op": "neutral",
  "dry-run": "neutral",
  denied: "bad",
  failed: "warning",
};

export function OutcomeBadge({ outcome }: { outcome: Outcome | null }) {
  return outcome && <span class={`badge tone-${outcomeTones[outcome]}`}>{outcome}</span>;
}

const confidences: Record<Confidence, [Tone, string]> = {
  proven: ["good", "The actor's own credential"],
  inferred: ["warning", "Followed back through a minted token, a proxy or a shell"],
  claimed: ["warning", "Rests on the user agent or field manager, which the caller chooses"],
};

export function ConfidenceBadge({ confidence }: { confidence: Confidence }) {
  const [tone, meaning] = confidences[confidence];
  return (
    <span class={`badge tone-${tone}`} title={meaning}>
      {confidence}
    </span>
  );
}

export function SharedBadge() {
  return (
    <span class="badge tone-neutral" title="Several people may hold this credential">
      shared credential
    </span>
  );
}

/** Those of a request itself, or with `missed` those of the gap before it. */
export function ViolationBadges({
  violations = [],
  missed = false,
}: {
  violations?: ViolationRef[];
  missed?: boolean;
}) {
  return violations
    .filter((violation) => Boolean(violation.missed) === missed)
    .map((violation) => (
      <a class={`badge severity-${violation.severity}`} href={violationLink(violation)} title={violation.message}>
        <Icon name="violation" />
        <span class="clip">{violation.rule}</span>
      </a>
    ));
}

export function ActorName({ name }: { name: string }) {
  return (
    <a href={actorLink(name)} title={name}>
      {name}
    </a>
  );
}

/** A name on one line. */
export function Identity({ name }: { name: string }) {
  const start = name.startsWith("system:serviceaccount:") ? name.lastIndexOf(":") + 1 : 0;
  return (
    <a class="identity" href={actorLink(name)} title={name}>
      {start > 0 && <span class="clip prefix">{name.slice(0, start)}</span>}
      <span class="clip">{name.slice(start)}</span>
    </a>
  );
}

/** Who acted, with the identity that they borrowed beneath. */
export function Who({ actor, origin }: Attributed) {
  if (!actor || !origin) {
    return (
      <span class="who tone-blind" title="The log does not show who did this">
        <Icon name="unknown" />
        <span class="unseen">unknown</span>
      </span>
    );
  }
  return (
    <span class={`who origin-${origin}`} title={origin}>
      <Icon name={origin} />
      <span>
        <Identity name={actor.name} />
        {actor.as && (
          <span class="one-line sub">
            as <Identity name={actor.as} />
          </span>
        )}
      </span>
    </span>
  );
}

/** An object's namespace, after its cluster if there are several. */
export function usePlace({ cluster, object }: Located): string {
  const several = (useContext(HoldingsContext).data?.sources.clusters.length ?? 0) > 1;
  return [several && cluster, object.namespace].filter(Boolean).join(" · ");
}

export function ObjectName(located: Located) {
  const name = objectName(located);
  return (
    <>
      <span class="clip" title={name}>
        {located.object.name ? <a href={objectLink(located)}>{name}</a> : name}
      </span>
      <span class="clip sub">{usePlace(located)}</span>
    </>
  );
}

/** A count that stands out unless it is zero. */
export function Tally({ value, tone }: { value: number; tone?: Tone }) {
  return <span class={!value ? "muted" : tone && `badge tone-${tone}`}>{count(value)}</span>;
}
