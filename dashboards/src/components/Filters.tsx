import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { linkWith, type Params, pick, scopeOf, setParams, useParams } from "../lib/router";
import { origins, outcomes, severities, triageStates } from "../lib/types";

interface Field {
  label: string;
  choices?: readonly string[];
  hint?: string;
  /** It takes an expression. */
  long?: boolean;
}

// Each is named as in the API and the URL.
const fields = {
  severity: { label: "Severity", choices: severities },
  triage: { label: "Triage", choices: triageStates },
  origin: { label: "Origin", choices: origins },
  outcome: { label: "Outcome", choices: outcomes },
  verb: { label: "Verb", choices: ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"] },
  rule: { label: "Rule", hint: "* is a wildcard" },
  actor: { label: "Actor", hint: "* is a wildcard" },
  resource: { label: "Resource", hint: "As kubectl takes it: deploy, secrets, pods/exec" },
  namespace: { label: "Namespace", hint: "* is a wildcard" },
  name: { label: "Name", hint: "* is a wildcard" },
  quarter: { label: "Quarter", hint: "Such as 2026Q4, or last. It takes the place of the period" },
  auditID: { label: "Audit ID" },
  path: { label: "Field", hint: "A JSON Pointer, such as /spec/replicas" },
  from: { label: "From value", hint: "null stands for unset" },
  to: { label: "To value", hint: "null stands for unset" },
  where: { label: "CEL expression", hint: "Such as: code == 403 && actor.client == 'kubectl'", long: true },
} satisfies Record<string, Field>;

export type FilterName = keyof typeof fields;

/** The scope and these filters, as the API takes them. */
export function useFilters(names: readonly FilterName[]): Params {
  const params = useParams();
  return { ...scopeOf(params), ...pick(params, names) };
}

function Select({ name, field, value }: { name: string; field: Field; value: string }) {
  // A link may set several values at once.
  const choices = new Set([...(field.choices ?? []), value]);
  choices.delete("");
  return (
    <select
      class={value && "set"}
      aria-label={field.label}
      value={value}
      onChange={(event) => setParams({ [name]: event.currentTarget.value })}
    >
      <option value="">Any {field.label.toLowerCase()}</option>
      {[...choices].map((choice) => (
        <option value={choice}>{choice}</option>
      ))}
    </select>
  );
}

function Text({ name, field, value }: { name: string; field: Field; value: string }) {
  const [draft, setDraft] = useState(value);
  useEffect(() => setDraft(value), [value]);
  return (
    <input
      class={`${value && "set"} ${field.long ? "long" : ""}`}
      aria-label={field.label}
      placeholder={field.label}
      title={field.hint}
      spellcheck={false}
      value={draft}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onChange={(event) => setParams({ [name]: event.currentTarget.value.trim() })}
    />
  );
}

/** Text applies on Enter, or on leaving its box. */
export function Filters({ names, children }: { names: readonly FilterName[]; children?: ComponentChildren }) {
  const params = useParams();
  return (
    <div class="filters" role="search">
      {names.map((name) => {
        const field: Field = fields[name];
        const Control = field.choices ? Select : Text;
        return <Control key={name} name={name} field={field} value={params[name] ?? ""} />;
      })}
      {names.some((name) => params[name]) && (
        <a class="link" href={linkWith(Object.fromEntries(names.map((name) => [name, ""])))}>
          Clear
        </a>
      )}
      {children}
    </div>
  );
}
