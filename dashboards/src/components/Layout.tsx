import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../lib/format";
import { linkWith, setParams, useParams } from "../lib/router";
import { Icon } from "./Icon";

interface PanelProps {
  title?: string;
  /** A remark beside the title. */
  aside?: ComponentChildren;
  /** The screen that has the rest. */
  more?: string;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Panel({ title, aside, more, flush, children }: PanelProps) {
  return (
    <section class={flush ? "panel flush" : "panel"} aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          {aside}
          {more && (
            <a class="link" href={more}>
              See all
            </a>
          )}
        </header>
      )}
      <div class="panel-body">{children}</div>
    </section>
  );
}

interface DisclosureProps {
  title: string;
  aside: ComponentChildren;
  openAtFirst?: boolean;
  children: ComponentChildren;
}

/** Its children are rendered, and so ask the server, only while it is open. */
export function Disclosure({ title, aside, openAtFirst = false, children }: DisclosureProps) {
  const [open, setOpen] = useState(openAtFirst);
  return (
    <details class="group" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary data-row>
        <Icon name="chevron" />
        <strong class="clip">{title}</strong>
        {aside}
      </summary>
      {open && children}
    </details>
  );
}

interface StatProps {
  label: string;
  /** Absent if the log cannot say, which is not the same as 0. */
  value?: number;
  note: string;
  link?: string;
  style?: string;
}

export function Stat({ label, value, note, link, style = "" }: StatProps) {
  return (
    <a class={`stat ${style}`} href={link}>
      <span class="stat-label">{label}</span>
      <span class="stat-value">{value === undefined ? "?" : count(value)}</span>
      <span class="muted">{note}</span>
    </a>
  );
}

/** Labelled values. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          Boolean(value) && (
            <>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </>
          ),
      )}
    </dl>
  );
}

interface ChoiceProps {
  param: string;
  /** Each value's label. "" is the default. */
  choices: Record<string, string>;
  label: string;
}

/** One of a few views, kept in the URL. */
export function Choice({ param, choices, label }: ChoiceProps) {
  const chosen = useParams()[param] ?? "";
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(choices).map(([value, text]) => (
        <a class="choice" href={linkWith({ [param]: value })} aria-current={value === chosen}>
          {text}
        </a>
      ))}
    </nav>
  );
}

export function Toggle({ param, label }: { param: string; label: string }) {
  const on = Boolean(useParams()[param]);
  return (
    <label class="toggle">
      <input type="checkbox" checked={on} onChange={() => setParams({ [param]: on ? "" : "true" })} />
      {label}
    </label>
  );
}
