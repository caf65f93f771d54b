// The parts of api/openapi.yaml that the dashboard reads.

export const origins = ["manual", "automation", "controller"] as const;
export const outcomes = ["applied", "no-op", "dry-run", "denied", "failed"] as const;
export const severities = ["critical", "high", "medium", "low", "info"] as const;
export const triageStates = ["open", "acknowledged", "resolved", "excepted"] as const;

export type Origin = (typeof origins)[number];
export type Outcome = (typeof outcomes)[number];
export type Severity = (typeof severities)[number];
export type Confidence = "proven" | "inferred" | "claimed";
export type Via = "credential" | "token" | "impersonation" | "proxy" | "shell";

export interface ListMetadata {
  continue: string;
  latest?: string;
  groups?: number;
  notEvaluated?: { count: number; atLeast: boolean };
  changesNotShown?: number;
  undecided?: { count: number; reason: string };
  warnings?: string[];
}

export interface List<T> {
  items: T[];
  metadata: ListMetadata;
}
export interface Count<T> {
  value: T;
  count: number;
}
export interface ObjectKey {
  group: string;
  resource: string;
  namespace: string;
  name: string;
}
export interface Located {
  cluster: string;
  object: ObjectKey;
  subresource?: string;
}

export interface Actor {
  name: string;
  as?: string;
  confidence: Confidence;
  evidence: string[];
  via: Via;
  shared: boolean;
  client: string;
}

export interface Attributed {
  actor: Actor | null;
  origin: Origin | null;
}
export interface Grant {
  binding: string;
  role: string;
  subject: string;
  namespace?: string;
}
export interface Change {
  path: string;
  old?: unknown;
  new?: unknown;
}
export interface Gap {
  reason: string;
  changes?: Change[];
}
export interface Revert extends Attributed {
  auditID: string;
  afterSeconds: number;
}
export interface ViolationRef {
  id: string;
  rule: string;
  severity: Severity;
  message: string;
  /** It is about a write that the log missed, and not about the request that it is listed with. */
  missed?: boolean;
}

export interface Request extends Located, Attributed {
  auditID: string;
  time: string;
  verb: string;
  outcome: Outcome | null;
  code: number;
  grantedBy: Grant | null;
}

export interface Write extends Request {
  changes: Change[] | null;
  gap?: Gap;
  reverted?: Revert;
}
export interface Edit extends Write {
  violations?: ViolationRef[];
}

export interface Triage {
  state: (typeof triageStates)[number];
  who?: string;
  why?: string;
  time?: string;
  expires?: string;
  expired?: boolean;
}

export interface Violation extends Write, ViolationRef {
  path: string;
  provisional?: boolean;
  description?: string;
  advice?: string;
  triage?: Triage;
}

export interface EventSummary extends Request {
  stage: string;
  requestURI: string;
  userAgent: string;
  address: string;
}

export interface Revision extends Edit {
  kind: "created" | "re-created" | "changed" | "deleting" | "deleted" | "attempt" | "baseline";
  folded: number;
}

export interface BlamedField extends Attributed {
  path: string;
  value: unknown;
  time: string | null;
  auditID: string | null;
  unknown?: string;
}

export interface State {
  manifest: object;
  time: string;
  exact: boolean;
  deleted: boolean;
  warnings: string[];
}

export interface ChainLink {
  link: "refused" | "granted" | "minted" | "shell" | "missed" | "request" | "reverted";
  summary: string;
  time: string;
  auditID: string | null;
  violations: ViolationRef[];
}

export interface Unevaluated {
  rule: string;
  count: number;
  errors: number;
  reason: string;
}

export interface Explanation {
  request: Edit | EventSummary;
  chain: ChainLink[];
  violations: Violation[];
  notEvaluated: Unevaluated[];
}

export interface Seen {
  events: number;
  firstSeen: string;
  lastSeen: string;
}

export interface ActorSummary extends Seen {
  name: string;
  origins: Origin[];
  shared: boolean;
  as: string[];
  clients: string[];
  edits: number;
  violations: number;
}

export interface Usage extends Seen {
  value: string;
}

export interface Activity extends Seen {
  name: string;
  as: string;
  via: Via;
  confidence: Confidence;
  origin: Origin;
  evidence: string[];
  edits: number;
}

export interface ActorProfile extends ActorSummary {
  groups: string[];
  credentials: Usage[];
  userAgents: Usage[];
  addresses: Usage[];
  bindings: { as: string; cluster: string; grantedBy: Grant; firstUsed: string }[];
  proven: Activity[];
  inferred: Activity[];
  byOthers: Activity[];
}

export type ByOrigin = Record<Origin, number>;

export interface Sources {
  clusters: { cluster: string; events: number; lastMinute: string; silentMinutes: number }[];
  gaps: { source: string; noticed: string; description: string }[];
  quarantine: { source: string; count: number; cause: string }[];
}

export interface Overview {
  since: string | null;
  until: string | null;
  held: { since: string | null; until: string | null };
  events: number;
  edits: ByOrigin;
  violations: { bySeverity: Record<Severity, number>; byRule: { rule: string; severity: Severity; count: number }[] };
  series: { stepSeconds: number; times: number[] } & Record<Origin | "violations", number[]>;
  topActors: { name: string; edits: ByOrigin; violations: number }[];
  topObjects: (Located & { edits: ByOrigin; violations: number })[];
  notEvaluated: Unevaluated[];
  sources: Sources;
}
