import type { TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { Loaded, Notice } from "../components/States";
import { type ApiError, asApiError, post } from "../lib/api";
import { capitalize, dateTime } from "../lib/format";
import { formValues, useAutofocus } from "../lib/forms";
import { refresh, useQuery } from "../lib/queries";
import { adminToken } from "../lib/session";
import { useStore } from "../lib/store";
import type { List, Triage, Violation } from "../lib/types";
import { Time } from "./Labels";

const tones = { open: "neutral", acknowledged: "accent", resolved: "good", excepted: "warning" };
// The state that each action leads to.
const actions = { acknowledge: "acknowledged", resolve: "resolved", except: "excepted", reopen: "open" };
const nameKey = "kubewitness.name";

export function TriageBadge({ triage }: { triage?: Triage }) {
  if (!triage) return null;
  return <span class={`badge tone-${tones[triage.state]}`}>{triage.expired ? "open again" : triage.state}</span>;
}

function Decisions({ id }: { id: string }) {
  return (
    <Loaded query={useQuery<List<Triage & { time: string }>>("logbook", { violation: id })}>
      {({ items }) =>
        items.map((decision) => (
          <div>
            <div class="row">
              <TriageBadge triage={decision} />
              <strong>{decision.who}</strong>
              <span class="sub">
                <Time time={decision.time} />
                {decision.expires && `, until ${dateTime(decision.expires)}`}
              </span>
            </div>
            <p class="verbatim">{decision.why}</p>
          </div>
        ))
      }
    </Loaded>
  );
}

function Form({ id, action, onClose }: { id: string; action: string; onClose: () => void }) {
  const known = useStore(adminToken);
  const [{ sending, error }, setProgress] = useState<{ sending?: boolean; error?: ApiError }>({});
  const submit = async (event: TargetedSubmitEvent<HTMLFormElement>) => {
    const { token = known, who = "", why, expires } = formValues(event);
    setProgress({ sending: true });
    try {
      await post("triage", token, { violations: [id], action, who, why, ...(expires ? { expires } : {}) });
    } catch (failure) {
      const refusal = asApiError(failure);
      if (refusal.refusesToken) adminToken.set("");
      setProgress({ error: refusal });
      return;
    }
    adminToken.set(token);
    localStorage.setItem(nameKey, who);
    onClose();
    refresh();
  };
  return (
    <form class="stack" onSubmit={(event) => void submit(event)}>
      <label class="field">
        Why
        <textarea name="why" rows={2} required ref={useAutofocus<HTMLTextAreaElement>()} />
      </label>
      <div class="fields">
        <label class="field">
          Your name
          <input name="who" required defaultValue={localStorage.getItem(nameKey) ?? ""} />
        </label>
        {action !== "reopen" && (
          <label class="field">
            Expires
            <input
              name="expires"
              required={action === "except"}
              placeholder={action === "except" ? "30d, or a date" : "never"}
            />
          </label>
        )}
        {!known && (
          <label class="field">
            Admin token
            <input name="token" type="password" autocomplete="off" required />
          </label>
        )}
      </div>
      {!known && (
        <p class="sub">
          The admin token is in the file given as <code>--admin-token-file</code>, by default{" "}
          <code>kubewitness.db.admin-token</code>.
        </p>
      )}
      {error && (
        <Notice tone="bad" title="Not recorded.">
          {capitalize(error.message)}
        </Notice>
      )}
      <div class="row">
        <button class="primary" disabled={sending}>
          {capitalize(action)}
        </button>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </form>
  );
}

export function TriagePanel({ violation: { id, triage } }: { violation: Violation }) {
  const [chosen, setChosen] = useState("");
  return (
    <>
      <Decisions id={id} />
      {chosen ? (
        <Form id={id} action={chosen} onClose={() => setChosen("")} />
      ) : (
        <div class="row">
          {Object.entries(actions).map(
            ([action, state]) =>
              state !== triage?.state && <button onClick={() => setChosen(action)}>{capitalize(action)}</button>,
          )}
        </div>
      )}
    </>
  );
}
