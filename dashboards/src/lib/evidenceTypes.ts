import type { Request, Severity } from "./types";

// The parts of api/openapi.yaml's coverage and reports that the dashboard reads.

export interface Period {
  summary: string;
  complete: boolean;
  asked: { since: string | null; until: string | null };
}
export interface Finding {
  kind: string;
  summary: string;
  fix: string;
  policy: string;
  auditIDs: string[];
}

export interface Stream {
  name: string;
  events: number;
  first: string | null;
  last: string | null;
  silenceCount: number;
  silences: { from: string; until: string; seconds: number }[];
}

export interface Bodies {
  writes: number;
  withoutBodies: number;
  requestOnly: number;
}

export interface Coverage {
  period: Period;
  events: number;
  findings: Finding[];
  policy: string;
  clusters: Stream[];
  apiservers: Stream[];
  namespaces: (Bodies & { cluster: string; namespace: string; status: "covered" | "partly covered" | "not covered" })[];
  resources: (Bodies & { resource: string; namespaces: string[]; rules: string[] })[];
  rules: { rule: string; reason: string; error: boolean; count: number; namespaces: string[] }[];
}

export interface Framework {
  id: string;
  title: string;
  edition: string;
}

export type Observation = "observed" | "none observed" | "not covered";

export interface Control {
  id: string;
  title: string;
  status: Observation;
  notes: string[];
  figures: string[];
}

export interface Evidence extends Request {
  detail: string;
}

export interface Figure {
  id: string;
  title: string;
  description: string;
  headline: boolean;
  severity?: Severity;
  status: Observation;
  count: number;
  limits: string[];
  evidence: Evidence[];
}

export interface Report {
  framework: Framework;
  period: Period;
  integrity: { intact: boolean; summary: string; faults: string[] };
  coverage: Coverage;
  controls: Control[];
  figures: Figure[];
}
