import { useState } from "preact/hooks";
import { Dialog } from "../components/Dialog";
import { Icon } from "../components/Icon";
import { formValues } from "../lib/forms";
import { dateTime, period } from "../lib/format";
import { setParams, useParams } from "../lib/router";

// The default is all of it, so that an old log does not open on an empty hour.
const presets = new Map([
  ["", "All time"],
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
]);

function describe(since: string, until: string): string {
  const inUtc = (time: string) => /^\d{4}-.*Z$/.test(time);
  const short = (time: string) => (inUtc(time) ? dateTime(time) : time);
  if (!until) return presets.get(since) ?? `Since ${short(since)}`;
  if (!since) return `Until ${short(until)}`;
  return inUtc(since) && inUtc(until) ? period(since, until) : `${short(since)} to ${short(until)}`;
}

export function PeriodPicker() {
  const { since = "", until = "" } = useParams();
  const [open, setOpen] = useState(false);
  const choose = (chosen: { since?: string; until?: string }) => {
    setOpen(false);
    setParams({ since: chosen.since, until: chosen.until });
  };
  return (
    <>
      <button title="Period" onClick={() => setOpen(true)}>
        <Icon name="clock" />
        <span class="clip">{describe(since, until)}</span>
      </button>
      {open && (
        <Dialog title="Period" onClose={() => setOpen(false)}>
          <div class="presets">
            {[...presets].map(([value, label]) => (
              <button aria-current={value === since && !until} onClick={() => choose({ since: value })}>
                {label}
              </button>
            ))}
          </div>
          <form class="stack" onSubmit={(event) => choose(formValues(event))}>
            <label class="field">
              Since
              <input name="since" defaultValue={since} placeholder="2h, 7d, 2027-01-02 or 2027-01-02T14:30:00Z" />
            </label>
            <label class="field">
              Until
              <input name="until" defaultValue={until} placeholder="now" />
            </label>
            <button class="primary">Apply</button>
          </form>
        </Dialog>
      )}
    </>
  );
}
