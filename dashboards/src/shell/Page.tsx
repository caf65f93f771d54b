import type { ComponentChildren } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { Icon } from "../components/Icon";
import { HoldingsContext } from "../lib/holdings";
import { printable } from "../lib/printable";
import { refresh } from "../lib/queries";
import { setParams, useParams } from "../lib/router";
import { PeriodPicker } from "./PeriodPicker";

function ClusterPicker() {
  const chosen = useParams().cluster ?? "";
  const clusters = new Set(useContext(HoldingsContext).data?.sources.clusters.map(({ cluster }) => cluster));
  if (chosen) clusters.add(chosen);
  else if (clusters.size < 2) return null;
  return (
    <select aria-label="Cluster" value={chosen} onChange={(event) => setParams({ cluster: event.currentTarget.value })}>
      <option value="">All clusters</option>
      {[...clusters].map((cluster) => (
        <option value={cluster}>{cluster}</option>
      ))}
    </select>
  );
}

interface Props {
  title: string;
  subtitle?: ComponentChildren;
  /** The part of the scope that the screen ignores. */
  without?: "cluster" | "period";
  children: ComponentChildren;
}

export function Page({ title, subtitle, without, children }: Props) {
  useEffect(() => {
    document.title = `${printable(title)} · kubewitness`;
  }, [title]);
  return (
    <>
      <header class="page-header">
        <div>
          <h1 class="two-lines">{title}</h1>
          <div class="row muted">{subtitle}</div>
        </div>
        {without !== "cluster" && <ClusterPicker />}
        {without !== "period" && <PeriodPicker />}
        <button aria-label="Refresh" title="Refresh (r)" onClick={refresh}>
          <Icon name="refresh" />
        </button>
      </header>
      {children}
    </>
  );
}
