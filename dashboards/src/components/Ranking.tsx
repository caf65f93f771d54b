import type { ComponentChildren } from "preact";
import { count } from "../lib/format";

export interface Rank {
  label: ComponentChildren;
  value: number;
  link: string;
  /** A class that sets the bar's colour. */
  style?: string;
}

/** Labelled bars, each a link. */
export function Ranking({ ranks, empty }: { ranks: Rank[]; empty: string }) {
  if (!ranks.length) return <p class="muted">{empty}</p>;
  const most = Math.max(1, ...ranks.map((rank) => rank.value));
  return (
    <div class="ranking">
      {ranks.map((rank) => (
        <a class="rank" href={rank.link} data-row>
          <span class="clip">{rank.label}</span>
          <span class="number">{count(rank.value)}</span>
          <progress class={rank.style} value={rank.value} max={most} aria-hidden="true" />
        </a>
      ))}
    </div>
  );
}
