import type { ComponentChildren } from "preact";
import type { ApiError } from "../lib/api";
import { capitalize } from "../lib/format";
import { type Query, refresh } from "../lib/queries";
import { Icon, type IconName } from "./Icon";

export type Tone = "neutral" | "good" | "warning" | "bad" | "blind";

interface MessageProps {
  title: string;
  tone?: Tone;
  icon?: IconName;
  children?: ComponentChildren;
}

const icons: Record<Tone, IconName> = {
  neutral: "info",
  good: "check",
  warning: "warning",
  bad: "warning",
  blind: "blind",
};

/** Fills the place of content that is not there. */
export function Empty({ title, tone = "neutral", icon = icons[tone], children }: MessageProps) {
  return (
    <div class={`empty tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={icon} />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

/** Stands beside content, and qualifies it. */
export function Notice({ title, tone = "neutral", icon = icons[tone], children }: MessageProps) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <Icon name={icon} />
      <div>
        <strong>{title}</strong> {children}
      </div>
    </div>
  );
}

const failures: Record<number, string> = {
  0: "The server did not answer",
  400: "The server cannot run this query",
  404: "Not found",
  410: "This list has expired",
  504: "The query took too long",
};

export function Failure({ error }: { error: ApiError }) {
  return (
    <Empty tone="bad" title={failures[error.status] ?? "Something went wrong"}>
      <p class="verbatim">{capitalize(error.message)}</p>
      <button onClick={refresh}>Try again</button>
    </Empty>
  );
}

export function Loading() {
  return (
    <div class="loading" role="progressbar" aria-label="Loading">
      <div />
      <div />
      <div />
    </div>
  );
}

export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ComponentChildren }) {
  if (query.data !== undefined) return <>{children(query.data)}</>;
  return query.error ? <Failure error={query.error} /> : <Loading />;
}
