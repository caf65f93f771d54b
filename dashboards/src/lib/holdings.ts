import { createContext } from "preact";
import { type Query, useQuery } from "./queries";
import type { Overview } from "./types";

/** What the whole database holds. */
export type Holdings = Pick<Overview, "held" | "sources">;

export const HoldingsContext = createContext<Query<Holdings>>({});

export function useHoldingsQuery(): Query<Holdings> {
  // These parts of the overview ignore the period, and an empty period leaves nothing else to count.
  return useQuery<Holdings>("overview", { until: "1970-01-02" });
}
