import { Diff } from "../components/Diff";
import { Panel } from "../components/Layout";
import { Empty, Loaded } from "../components/States";
import { More } from "../components/Table";
import { capitalize, plural } from "../lib/format";
import { requestLink } from "../lib/links";
import { usePages } from "../lib/queries";
import { linkTo, linkWith, type Params } from "../lib/router";
import type { Revision } from "../lib/types";
import { Caveats } from "./Absence";
import { ActorName, ConfidenceBadge, OriginBadge, OutcomeBadge, Time, ViolationBadges } from "./Labels";
import { Missed, Reverted, Step } from "./Story";

function Heading({ revision }: { revision: Revision }) {
  const { kind, actor, origin, subresource } = revision;
  return (
    <div class="row">
      <span>
        <strong>{kind === "attempt" ? `Attempt to ${revision.verb}` : capitalize(kind)}</strong>
        {subresource && <span class="muted"> through /{subresource}</span>}
        {actor && (
          <>
            <span class="muted"> by </span>
            <ActorName name={actor.name} />
          </>
        )}
        {actor?.as && <span class="muted"> as {actor.as}</span>}
      </span>
      {actor && origin && <OriginBadge origin={origin} />}
      {actor && actor.confidence !== "proven" && <ConfidenceBadge confidence={actor.confidence} />}
      {kind === "attempt" && <OutcomeBadge outcome={revision.outcome} />}
      <ViolationBadges violations={revision.violations} />
      <span class="row push sub">
        <a class="link" href={linkWith({ tab: "manifest", at: revision.time })}>
          Manifest
        </a>
        <a class="link" href={requestLink(revision)} data-row>
          Details
        </a>
        <Time time={revision.time} />
      </span>
    </div>
  );
}

/** A revision, with what was folded away after it and missed before it. */
function Entry({ revision }: { revision: Revision }) {
  const { origin, folded, gap, kind } = revision;
  return (
    <>
      {folded > 0 && (
        <Step icon="controller" style="tone-neutral folded">
          <a class="muted" href={linkWith({ status: "true" })}>
            Show {plural(folded, "routine write")}
          </a>
        </Step>
      )}
      <Step icon={origin ?? "object"} style={origin ? `origin-${origin}` : "tone-neutral"}>
        <Heading revision={revision} />
        {kind !== "baseline" && kind !== "deleted" && <Diff changes={revision.changes} />}
        <Reverted revert={revision.reverted} />
      </Step>
      {gap && (
        <Step icon="blind" style="tone-blind">
          <Missed gap={gap} violations={revision.violations} />
        </Step>
      )}
    </>
  );
}

export function Timeline({ query }: { query: Params }) {
  const pages = usePages<Revision>("history", { ...query, limit: "30" });
  if (pages.error?.status === 404 || pages.data?.length === 0) {
    return (
      <Panel flush>
        <Empty icon="search" title="No write to it is in this period">
          <p>It may be older than the log, or only ever have been read.</p>
          <a class="button" href={linkTo("events", { ...query, status: "", since: "", until: "" })}>
            Search all its events
          </a>
        </Empty>
      </Panel>
    );
  }
  return (
    <>
      <Caveats metadata={pages.metadata} />
      <Panel>
        <Loaded query={pages}>
          {(revisions) => (
            <div class="stack">
              <ol class="steps">
                {revisions.map((revision) => (
                  <Entry key={revision} revision={revision} />
                ))}
              </ol>
              <More pages={pages} />
            </div>
          )}
        </Loaded>
      </Panel>
    </>
  );
}
