openapi: 3.0.3
info:
  title: kubewitness
  version: v1
  description: >
    Queries on the Kubernetes audit stream. Fields are only ever added. Every string that a cluster's callers chose
    (names, user agents, values) is untrusted text. An unknown parameter is an error. docs/api.md is the manual.
servers: [{url: /api/v1}]
security: [{token: []}]

paths:
  /violations:
    get:
      summary: The rules' findings, newest first
      parameters:
        - &since {$ref: "#/components/parameters/since"}
        - &until {$ref: "#/components/parameters/until"}
        - &cluster {$ref: "#/components/parameters/cluster"}
        - &namespace {$ref: "#/components/parameters/namespace"}
        - &resource {$ref: "#/components/parameters/resource"}
        - &name {$ref: "#/components/parameters/name"}
        - &actor {$ref: "#/components/parameters/actor"}
        - &origin {$ref: "#/components/parameters/origin"}
        - &outcome {$ref: "#/components/parameters/outcome"}
        - &verb {$ref: "#/components/parameters/verb"}
        - &rule {$ref: "#/components/parameters/rule"}
        - &severity {$ref: "#/components/parameters/severity"}
        - &minSeverity {$ref: "#/components/parameters/minSeverity"}
        - &auditID {$ref: "#/components/parameters/auditID"}
        - &path {$ref: "#/components/parameters/path"}
        - &from {$ref: "#/components/parameters/from"}
        - &to {$ref: "#/components/parameters/to"}
        - {name: triage, in: query, schema: {type: string}, description: "open, acknowledged, resolved or excepted; several with commas"}
        - &where {$ref: "#/components/parameters/where"}
        - &countBy {$ref: "#/components/parameters/countBy"}
        - &view {$ref: "#/components/parameters/view"}
        - &after {$ref: "#/components/parameters/after"}
        - &limit {$ref: "#/components/parameters/limit"}
        - &continue {$ref: "#/components/parameters/continue"}
        - &timeout {$ref: "#/components/parameters/timeout"}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/ViolationList"}}}}
        default: &failure {$ref: "#/components/responses/Failure"}
  /violations/{id}:
    get:
      summary: One violation
      parameters: [{name: id, in: path, required: true, schema: {type: string}}, *timeout]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Violation"}}}}
        default: *failure
  /edits:
    get:
      summary: Writes, newest first
      parameters: [*since, *until, *cluster, *namespace, *resource, *name, *actor, *origin, *outcome, *verb, *rule,
        *severity, *minSeverity, *auditID, *path, *from, *to, *where, *countBy, *view, *after, *limit, *continue, *timeout]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/EditList"}}}}
        default: *failure
  /events:
    get:
      summary: Audit events, newest first; with view=summary, who was behind each
      parameters: [*since, *until, *cluster, *namespace, *resource, *name, *actor, *origin, *outcome, *verb, *rule,
        *severity, *minSeverity, *auditID, *where, *countBy, *view, *after, *limit, *continue, *timeout]
      responses:
        "200": &events
          {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}}
        default: *failure
  /events/{auditID}:
    get:
      summary: Every stage of every request with this audit ID
      description: A record's `time` as `since` and `until` picks out its own event, and spares a search of the archive.
      parameters: [{name: auditID, in: path, required: true, schema: {type: string}}, *since, *until, *view, *timeout]
      responses: {"200": *events, default: *failure}
  /actors:
    get:
      summary: Who was active, the most recent first
      parameters: [*since, *until, *cluster, *namespace, *resource, *name, *actor, *origin, *outcome, *verb, *rule,
        *severity, *minSeverity, *where, *countBy, *limit, *continue, *timeout]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/ActorList"}}}}
        default: *failure
  /actors/{actor}:
    get:
      summary: One actor's credentials, clients, addresses, bindings and deeds
      parameters: [{name: actor, in: path, required: true, schema: {type: string}}, *since, *until, *cluster, *timeout]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/ActorProfile"}}}}
        default: *failure
  /objects:
    get:
      summary: The objects that have a history, by resource, namespace and name
      parameters: [*cluster, *namespace, *resource, *name, *limit, *continue, *timeout]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/ObjectList"}}}}
        default: *failure
  /history:
    get:
      summary: One object's revisions and the attempts on it, newest first
      description: >
        `resource` and `name` are required, here and for /blame and /show. Where several objects fit, the answer is 409
        and lists them. `RESOURCE.GROUP`, or `RESOURCE.core`, names a group.
      parameters: [*resource, *name, *namespace, *cluster, *since, *until, &at {$ref: "#/components/parameters/at"},
        &status {$ref: "#/components/parameters/status"}, *limit, *continue, *timeout]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: *failure
  /blame:
    get:
      summary: Who last set each field of an object, in the order of the fields
      parameters: [*resource, *name, *namespace, *cluster, *at, *status, *timeout]
      responses:
        "200": {description: All, content: {application/json: {schema: {$ref: "#/components/schemas/Blame"}}}}
        default: *failure
  /show:
    get:
      summary: An object as it stood
      parameters: [*resource, *name, *namespace, *cluster, *at, {$ref: "#/components/parameters/raw"}, *timeout]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}}
        default: *failure
  /explain/{auditID}:
    get:
      summary: The chain behind each request with this audit ID, or behind the violation with this id
      description: A record's `time` as `since` and `until` picks out its own request, and spares a search of the archive.
      parameters: [{name: auditID, in: path, required: true, schema: {type: string}}, *since, *until, *limit, *continue,
        *timeout]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/Explanations"}}}}
        default: *failure
  /overview:
    get:
      summary: Counts for a dashboard
      parameters: [*since, *until, *cluster, *namespace, *timeout]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: *failure
  /coverage:
    get:
      summary: What the record shows and what it cannot, with the audit policy lines that mend it
      description: Reads every event of the period, about a million a second. Give `since` on a large database.
      parameters:
        - *since
        - *until
        - &quarter {name: quarter, in: query, schema: {type: string, example: 2026Q4}, description: "In place of since and until; or `last`"}
        - *cluster
        - *namespace
        - &clusterScope {name: clusterScope, in: query, schema: {type: boolean}, description: "With namespace: also requests that have none"}
        - &silence {name: silence, in: query, schema: {type: string, default: 5m}, description: The shortest pause that is a silence}
        - &examples {name: limit, in: query, schema: {type: integer}, description: Audit IDs listed for each figure; 0 is all}
        - *timeout
      responses:
        "200":
          description: The coverage
          content: {application/json: {schema: {$ref: "#/components/schemas/Coverage"}}}
        default: *failure
  /reports:
    get:
      summary: The frameworks that a report can be mapped to
      parameters: [*timeout]
      responses:
        "200":
          description: change-management, cis, nist, pci and soc2
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Framework"}}
                  metadata: {$ref: "#/components/schemas/ListMetadata"}
        default: *failure
  /reports/{framework}:
    get:
      summary: A report for a period and scope
      description: Other formats than JSON come as a file to save. The HTML has no scripts and loads nothing.
      parameters: [*since, *until, *quarter, *cluster, *namespace, *clusterScope, *silence, *examples, *timeout,
        {name: framework, in: path, required: true, schema: {type: string}},
        {name: format, in: query, schema: {type: string, enum: [json, html, markdown, text, csv], default: json}}]
      responses:
        "200":
          description: The report
          content:
            application/json: {schema: {$ref: "#/components/schemas/Report"}}
            text/html: {}
            text/markdown: {}
            text/csv: {}
        default: *failure
  /verify:
    get:
      summary: Checks the hash chains
      parameters: [*timeout]
      responses:
        "200":
          description: The result, also when something was altered
          content: {application/json: {schema: {$ref: "#/components/schemas/Verification"}}}
        default: *failure
  /triage:
    post:
      summary: Acknowledges, resolves, excepts or reopens violations. Needs the admin token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [violations, action, who, why]
              properties:
                violations: {type: array, items: {type: string}, description: Their ids}
                action: {type: string, enum: [acknowledge, resolve, except, reopen]}
                who: {type: string}
                why: {type: string}
                expires: {type: string, description: "A duration from now (30d), a date or RFC 3339. `except` needs it"}
      responses:
        "200":
          description: Each violation's new triage
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items: {type: object, properties: {id: {type: string}, triage: {$ref: "#/components/schemas/Triage"}}}
        "400": {description: "A field is missing or wrong, or a violation is unknown. Nothing was recorded"}
        default: *failure
  /logbook:
    get:
      summary: Triage decisions, reads of this API, prunings, starts and stops; newest first
      parameters:
        - {name: kind, in: query, schema: {type: string, enum: [triage, request, prune, start, stop]}}
        - {name: violation, in: query, schema: {type: string}, description: Only the triage of this violation}
        - *since
        - *until
        - *limit
        - *continue
        - *timeout
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/Logbook"}}}
        default: *failure
  /openapi.json:
    get:
      summary: This document
      responses: {"200": {description: It, content: {application/json: {schema: {type: object}}}}, default: *failure}
  /openapi.yaml:
    get:
      summary: This document
      responses: {"200": {description: It, content: {application/yaml: {schema: {type: object}}}}, default: *failure}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "The read token; for anything but GET, the admin token"}
  responses:
    Failure:
      description: 400 for a bad parameter, 401 and 403 for the token, 404, 409 for an ambiguous name, 504 past the time limit
      content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}

  parameters:
    since: {name: since, in: query, schema: &text {type: string}, description: "From this time on: 2h, 7d, a date, RFC 3339"}
    until: {name: until, in: query, schema: *text, description: Up to and including this time}
    at: {name: at, in: query, schema: *text, description: As of this time; by default the latest state}
    cluster: {name: cluster, in: query, schema: *text, description: Repeat it or use commas for several; * is a wildcard}
    namespace: {name: namespace, in: query, schema: *text, description: Like cluster}
    resource: {name: resource, in: query, schema: *text, description: "As kubectl takes it: deploy, deployments.apps, pods/exec"}
    name: {name: name, in: query, schema: *text, description: The object's name; repeatable; * is a wildcard}
    actor: {name: actor, in: query, schema: *text, description: Also matches what others did as a service account or node}
    origin: {name: origin, in: query, schema: *text, description: "manual, automation, controller"}
    outcome: {name: outcome, in: query, schema: *text, description: "applied, no-op, dry-run, denied, failed"}
    verb: {name: verb, in: query, schema: *text, description: "get, list, watch, create, update, patch, delete, deletecollection, other"}
    rule: {name: rule, in: query, schema: *text, description: With a violation of this rule; * is a wildcard}
    severity: {name: severity, in: query, schema: *text, description: With a violation of exactly one of these severities}
    minSeverity: {name: minSeverity, in: query, schema: *text, description: With a violation at least this severe}
    auditID: {name: auditID, in: query, schema: *text}
    path: {name: path, in: query, schema: *text, description: With a change at or below this JSON Pointer}
    from: {name: from, in: query, schema: *text, description: With a change from this value; null stands for unset}
    to: {name: to, in: query, schema: *text, description: With a change to this value}
    where: {name: where, in: query, schema: *text, description: A CEL expression over an item's fields}
    countBy: {name: countBy, in: query, schema: *text, description: "A field or CEL expression. Items are then Counts, largest first"}
    view:
      {name: view, in: query, schema: {type: string, enum: [full, summary], default: full},
       description: A summary leaves out the fields marked "full view". For events it is an EventSummary}
    after:
      {name: after, in: query, schema: *text,
       description: "A `metadata.latest`. Gives only what was stored since, in the order it was stored. Costs little: poll with it"}
    limit:
      {name: limit, in: query, schema: {type: integer, minimum: 0, default: 100},
       description: 0 is all. A page also ends at 16 MB}
    continue: {name: continue, in: query, schema: *text, description: The previous page's `metadata.continue`}
    timeout: {name: timeout, in: query, schema: *text, description: "A time limit below the server's 30 s, such as 5s"}
    status: {name: status, in: query, schema: {type: boolean}, description: Include the status and controllers' routine writes}
    raw: {name: raw, in: query, schema: {type: boolean}, description: Keep the status and the fields that the apiserver sets}

  schemas:
    Time: &time {type: string, format: date-time}
    Origin: &originName {type: string, enum: [manual, automation, controller]}
    Outcome: &outcomeName {type: string, enum: [applied, no-op, dry-run, denied, failed]}
    Severity: &severityName {type: string, enum: [critical, high, medium, low, info]}
    Status:
      type: object
      required: [apiVersion, kind, status, code, reason, message]
      properties: {apiVersion: *text, kind: *text, status: *text, code: &integer {type: integer}, reason: *text, message: *text}
    ObjectKey:
      type: object
      description: The core group, cluster scope and a missing name are ""
      required: [group, resource, namespace, name]
      properties: {group: *text, resource: *text, namespace: *text, name: *text}
    Actor:
      type: object
      nullable: true
      description: Null where nobody can be blamed
      required: [name, confidence, evidence, basis, via, borrowed, groups, shared, client]
      properties:
        name: *text
        as: {type: string, description: "The identity that was authorized, if it is not `name`"}
        confidence: &confidence {type: string, enum: [proven, inferred, claimed]}
        evidence: &texts {type: array, items: *text}
        basis: {type: array, items: *text, description: The audit IDs of the mints and shells that the evidence cites}
        via: &via {type: string, enum: [credential, token, impersonation, proxy, shell]}
        borrowed: {type: boolean, description: "A person acted as a controller, node or service account"}
        groups: *texts
        shared: {type: boolean, description: Several people may hold the credential}
        controlPlane: {type: boolean, description: Present where the actor is a part of Kubernetes itself}
        client: *text
    Grant:
      type: object
      nullable: true
      required: [binding, role, subject]
      properties: {binding: *text, role: *text, subject: *text, namespace: *text}
    Change:
      type: object
      description: A side is absent where the field was unset
      required: [path]
      properties: {path: *text, old: {}, new: {}}
    Gap:
      type: object
      description: >
        Writes that the log missed came before this one. Their changes belong to nobody. On a record with a null actor
        it has only `reason`, and the record's own `changes` are the missed ones.
      required: [reason]
      properties:
        reason: *text
        actor: &actorRef {$ref: "#/components/schemas/Actor"}
        changes: {type: array, items: &change {$ref: "#/components/schemas/Change"}}
    Revert:
      type: object
      description: The first later write that put back some of what this one changed
      required: [actor, origin, time, auditID, afterSeconds, paths]
      properties: {actor: *actorRef, origin: *originName, time: *time, auditID: *text, afterSeconds: {type: number}, paths: *texts}
    ViolationRefs:
      type: array
      items:
        type: object
        required: [id, rule, severity, message, auditID, time]
        properties:
          {id: *text, rule: *text, severity: *severityName, message: *text, auditID: *text, time: *time,
           missed: {type: boolean, description: "It is a missed write's, not that of the request's actor"}}
    Request:
      type: object
      required: [auditID, time, cluster, verb, object, outcome, origin, actor, code, grantedBy]
      properties:
        auditID: *text
        time: *time
        cluster: *text
        verb: *text
        object: &key {$ref: "#/components/schemas/ObjectKey"}
        subresource: *text
        outcome: {type: string, nullable: true, enum: [applied, no-op, dry-run, denied, failed, null]}
        origin: &originOrNull {type: string, nullable: true, enum: [manual, automation, controller, null]}
        actor: *actorRef
        code: {type: integer, description: 0 where the event has no status}
        grantedBy: &grant {$ref: "#/components/schemas/Grant"}
    Write:
      allOf:
        - &request {$ref: "#/components/schemas/Request"}
        - type: object
          required: [changes]
          properties:
            changes: {type: array, nullable: true, items: *change, description: Null where the log does not show them}
            gap: {$ref: "#/components/schemas/Gap"}
            reverted: {$ref: "#/components/schemas/Revert"}  # full view
    Edit:
      allOf:
        - &write {$ref: "#/components/schemas/Write"}
        - {type: object, properties: {violations: &violationRefs {$ref: "#/components/schemas/ViolationRefs"}}}  # full view
    Violation:
      allOf:
        - *write
        - type: object
          required: [id, rule, severity, message, path]
          properties:
            id: *text
            rule: *text
            severity: *severityName
            message: *text
            path: *text
            provisional: {type: boolean, description: A late event may overturn it}
            description: {type: string, description: "The rule's, if it is loaded; full view"}
            advice: {type: string, description: "The rule's, if it is loaded; full view"}
            triage: {$ref: "#/components/schemas/Triage"}
            earlierViolations: *violationRefs  # those on the binding in grantedBy; full view
    EventSummary:
      allOf:
        - *request
        - type: object
          required: [stage, requestURI, userAgent, address]
          properties: {stage: *text, requestURI: *text, userAgent: *text, address: *text}
    AuditEvent:
      type: object
      description: audit.k8s.io/v1, with every field it came with. Secret values are redacted
      required: [kind, apiVersion, auditID, verb]
      additionalProperties: true
    Count:
      type: object
      required: [value, count]
      properties: {value: {}, count: *integer}

    ListMetadata:
      type: object
      required: [continue]
      properties:
        continue: {type: string, description: '"" on the last page'}
        latest: {type: string, description: "For `after`, once `continue` is empty. On violations, edits and events"}
        groups: {type: integer, description: "With countBy, how many values there are. Counts have no further pages"}
        notEvaluated:
          type: object
          description: Verdicts in scope that a rule could not reach. On the first page of violations
          required: [count, atLeast]
          properties: {count: *integer, atLeast: {type: boolean, description: Counting stopped there}}
        changesNotShown: {type: integer, description: "With path, from or to: applied edits whose changes the log lacks"}
        undecided:
          type: object
          description: Items left out because `where` failed on them, and the reason for one
          required: [count, reason]
          properties: {count: *integer, reason: *text}
        cluster: {type: string, description: "On history and blame, with `object`: the object that was meant"}
        object: *key
        folded: {type: integer, description: On the last page of history. Routine writes before the oldest item}
        warnings: *texts
    ViolationList:
      type: object
      required: &listParts [items, metadata]
      properties:
        items: {type: array, items: {anyOf: [{$ref: "#/components/schemas/Violation"}, &count {$ref: "#/components/schemas/Count"}]}}
        metadata: &metadata {$ref: "#/components/schemas/ListMetadata"}
    EditList:
      type: object
      required: *listParts
      properties:
        items: {type: array, items: {anyOf: [&edit {$ref: "#/components/schemas/Edit"}, *count]}}
        metadata: *metadata
    EventList:
      type: object
      required: *listParts
      properties:
        items:
          type: array
          items: {anyOf: [{$ref: "#/components/schemas/AuditEvent"}, &summary {$ref: "#/components/schemas/EventSummary"}, *count]}
        metadata: *metadata
    ObjectList:
      type: object
      required: *listParts
      properties:
        items: {type: array, items: {type: object, required: [cluster, object], properties: {cluster: *text, object: *key}}}
        metadata: *metadata

    ActorSummary:
      type: object
      description: >
        The counts are of what the filters match, with one exception. Unless a filter names objects, verbs, outcomes or
        violations, `events` covers the whole life of each credential that was in use between `since` and `until`.
      required: [name, origins, shared, as, clients, events, edits, violations, firstSeen, lastSeen]
      properties:
        name: *text
        origins: {type: array, items: *originName}
        shared: &boolean {type: boolean}
        as: {type: array, items: *text, description: The other identities that they acted as}
        clients: *texts
        events: *integer
        edits: *integer
        violations: *integer
        firstSeen: *time
        lastSeen: *time
    ActorList:
      type: object
      required: *listParts
      properties:
        items: {type: array, items: {anyOf: [&actorSummary {$ref: "#/components/schemas/ActorSummary"}, *count]}}
        metadata: *metadata
    Usages:
      type: array
      description: The 100 most recent
      items:
        type: object
        required: [value, events, firstSeen, lastSeen]
        properties: {value: *text, events: *integer, firstSeen: *time, lastSeen: *time}
    Activities:
      type: array
      description: One for each way in which someone acted as some identity
      items:
        type: object
        required: [name, as, via, confidence, origin, evidence, events, edits, firstSeen, lastSeen]
        properties:
          name: *text
          as: {type: string, description: The identity that was authorized; it may be `name`}
          via: *via
          confidence: *confidence
          origin: *originName
          evidence: {type: array, items: *text, description: For the latest of them}
          events: *integer
          edits: *integer
          firstSeen: *time
          lastSeen: *time
    ActorProfile:
      allOf:
        - *actorSummary
        - type: object
          required: [groups, credentials, userAgents, addresses, bindings, proven, inferred, byOthers]
          properties:
            groups: *texts
            credentials: &usages {$ref: "#/components/schemas/Usages"}  # "USERNAME" or "USERNAME (CREDENTIAL ID)"
            userAgents: *usages
            addresses: *usages
            bindings:
              type: array
              description: Those that allowed writes by the identities that they acted as
              items:
                type: object
                required: [as, cluster, grantedBy, firstUsed]
                properties: {as: *text, cluster: *text, grantedBy: *grant, firstUsed: *time}
            proven: &activities {$ref: "#/components/schemas/Activities"}
            inferred: *activities  # confidence inferred or claimed
            byOthers: *activities  # what others did as this identity

    History:
      type: object
      required: *listParts
      properties:
        metadata: *metadata
        items:
          type: array
          items:
            allOf:
              - *edit
              - type: object
                required: [kind, folded]
                properties:
                  kind:
                    type: string
                    description: A baseline is a known state, with no actor or changes. An attempt stored nothing
                    enum: [created, re-created, changed, deleting, deleted, attempt, baseline]
                  folded: {type: integer, description: Routine writes left out between this one and the next newer item}
    Blame:
      type: object
      required: *listParts
      properties:
        metadata: *metadata
        items:
          type: array
          items:
            type: object
            required: [path, value, actor, origin, time, auditID, managers]
            properties:
              path: *text
              value: {}
              actor: *actorRef
              origin: *originOrNull
              time: &timeOrNull {type: string, format: date-time, nullable: true}
              auditID: &textOrNull {type: string, nullable: true}
              managers: {type: array, items: *text, description: "Its owners in managedFields, which clients name themselves"}
              unknown: {type: string, description: Why the actor is null}
    State:
      type: object
      required: [cluster, object, manifest, time, auditID, exact, deleted, warnings]
      properties:
        cluster: *text
        object: *key
        manifest: {type: object, additionalProperties: true}
        time: {type: string, format: date-time, description: Of the write that led to this state}
        auditID: *text
        exact: {type: boolean, description: "A response showed it, and no write is known to be missing since"}
        deleted: {type: boolean, description: "Only without `at`: this is the last state of an object that is gone"}
        warnings: *texts
    Explanations:
      type: object
      required: *listParts
      properties:
        metadata: *metadata
        items:
          type: array
          items:
            type: object
            required: [request, chain, violations, notEvaluated]
            properties:
              request: {anyOf: [*edit, *summary]}
              violations: {type: array, items: {$ref: "#/components/schemas/Violation"}}
              notEvaluated: &unevaluated {$ref: "#/components/schemas/Unevaluated"}
              chain:
                type: array
                description: Oldest first, the request itself included
                items:
                  type: object
                  required: [link, summary, time, auditID, actor, object, violations]
                  properties:
                    link: {type: string, enum: [refused, granted, minted, shell, missed, request, reverted]}
                    summary: {type: string, description: One sentence}
                    time: *time
                    auditID: *textOrNull
                    actor: *actorRef
                    object: *key
                    violations: *violationRefs
    Unevaluated:
      type: array
      items:
        type: object
        required: [rule, count, errors, reason]
        properties:
          rule: *text
          count: *integer
          errors: {type: integer, description: Those of `count` in which the rule itself failed}
          reason: {type: string, description: Of one of them}

    ByOrigin: &byOrigin
      type: object
      required: [manual, automation, controller]
      properties: {manual: *integer, automation: *integer, controller: *integer}
    BySeverity: &bySeverity
      type: object
      required: [critical, high, medium, low, info]
      properties: {critical: *integer, high: *integer, medium: *integer, low: *integer, info: *integer}
    Overview:
      type: object
      required: [since, until, held, events, edits, violations, series, topActors, topObjects, notEvaluated, sources]
      properties:
        since: *timeOrNull  # the range asked for, cut to the events held; null if there are none in it
        until: *timeOrNull
        held:
          type: object
          description: The times of the whole database's first and last event
          required: [since, until]
          properties: {since: *timeOrNull, until: *timeOrNull}
        events: {type: integer, description: "By whole minutes, and in all namespaces"}
        edits: *byOrigin
        violations:
          type: object
          required: [bySeverity, byRule]
          properties:
            bySeverity: *bySeverity
            byRule:
              type: array
              description: The most severe first
              items:
                type: object
                required: [rule, severity, count, lastSeen]
                properties: {rule: *text, severity: *severityName, count: *integer, lastSeen: *time}
        series:
          type: object
          description: At most about 120 buckets; all the arrays have one length
          required: [stepSeconds, times, manual, automation, controller, violations]
          properties:
            stepSeconds: *integer
            times: {type: array, items: *integer, description: "Each bucket's start, in seconds since 1970"}
            manual: &integers {type: array, items: *integer}
            automation: *integers
            controller: *integers
            violations: *integers
        topActors:
          type: array
          description: Ten, by manual edits, then automation's, then controllers'
          items:
            type: object
            required: [name, edits, violations]
            properties: {name: *text, edits: *byOrigin, violations: *integer}
        topObjects:
          type: array
          description: Ten, in the same order
          items:
            type: object
            required: [cluster, object, edits, violations]
            properties: {cluster: *text, object: *key, edits: *byOrigin, violations: *integer}
        notEvaluated: *unevaluated
        sources:
          type: object
          description: Of the whole database, whatever the filters
          required: [clusters, positions, gaps, quarantine]
          properties:
            clusters:
              type: array
              items:
                type: object
                required: [cluster, events, firstMinute, lastMinute, silentMinutes]
                properties:
                  cluster: *text
                  events: *integer
                  firstMinute: *time
                  lastMinute: *time
                  silentMinutes: {type: integer, description: Minutes between those two without any event}
            positions:
              type: array
              description: Where Kafka partitions and followed files resume
              items: {type: object, required: [source, position], properties: {source: *text, position: *text}}
            gaps:
              type: array
              description: Input that a source knows it lost; the latest 100
              items:
                type: object
                required: [source, noticed, description]
                properties: {source: *text, noticed: *time, description: *text}
            quarantine:
              type: array
              description: Input that could not be read, by source; the latest 100
              items:
                type: object
                required: [source, count, noticed, cause]
                properties: {source: *text, count: *integer, noticed: *time, cause: {type: string, description: The latest}}
    Triage:
      type: object
      description: "A violation's `triage`. One that nobody has decided on has only `state: open`"
      required: [state]
      properties:
        state: {type: string, enum: [open, acknowledged, resolved, excepted]}
        who: {type: string}
        why: {type: string}
        time: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        expired: {type: boolean, description: "The decision has run out, so the state is open again"}
    Logbook:
      type: object
      properties:
        metadata: {$ref: "#/components/schemas/ListMetadata"}
        items:
          type: array
          items:
            type: object
            description: >
              Triage adds `violation` and the fields of Triage. Requests add `allowed`, `peer`, `route`, `count`, `first`,
              `last` and `details`. A pruning adds `events` and `throughEvent`
            additionalProperties: true
            required: [number, time, kind, summary]
            properties: {number: {type: integer}, time: *time, kind: *text, summary: *text}
    Framework:
      type: object
      properties: {id: {type: string}, title: {type: string}, edition: {type: string}}
    Period:
      type: object
      properties:
        summary: {type: string, description: The period asked for against the period covered. Show it first}
        complete: {type: boolean, description: "There are events, and no cluster has a silence"}
        asked:
          type: object
          properties:
            since: {type: string, nullable: true}
            until: {type: string, nullable: true}
            quarter: {type: string, nullable: true}
        covered:
          type: object
          properties:
            first: {type: string, nullable: true}
            last: {type: string, nullable: true}
            seconds: {type: number, description: "Time with events, as the mean over the clusters"}
            share: {type: number, description: "Of the period asked for, from 0 to 1"}
    Coverage:
      type: object
      properties:
        period: {$ref: "#/components/schemas/Period"}
        scope: {type: object, properties: {clusters: *texts, namespaces: *texts}}
        events: {type: integer}
        findings:
          type: array
          description: Empty if nothing is known to be missing
          items:
            type: object
            properties:
              kind:
                type: string
                enum: [silence, pruned, source-gap, quarantined, missing-writes, truncated, no-bodies, not-evaluated, rule-error,
                       secret-bodies, no-secret-reads, namespace-not-covered]
              count: {type: integer}
              summary: {type: string}
              fix: {type: string}
              policy: {type: string, description: "Audit policy rules in YAML, or empty"}
              auditIDs: *texts
        policy: {type: string, description: "All the findings' policy rules, in the order to put them first in the policy"}
        clusters:
          type: array
          items: &stream
            type: object
            properties:
              name: {type: string}
              events: {type: integer}
              first: {type: string, nullable: true}
              last: {type: string, nullable: true}
              silenceCount: {type: integer}
              silences:
                type: array
                description: The longest hundred, in time order
                items: {type: object, properties: {from: {type: string}, until: {type: string}, seconds: {type: number}}}
        apiservers: {type: array, items: *stream, description: "Named CLUSTER/LEASE, by the lease that each one renews"}
        sources:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              lastDelivery: {type: string, nullable: true}
              quarantined: {type: integer}
              gaps: {type: integer}
        namespaces:
          type: array
          description: Worst first. Cluster scope is ""
          items:
            type: object
            properties:
              cluster: {type: string}
              namespace: {type: string}
              status: {type: string, enum: [covered, partly covered, not covered]}
              writes: {type: integer}
              withoutBodies: {type: integer}
              requestOnly: {type: integer}
        resources:
          type: array
          description: Those with writes that the audit policy logs without the stored object
          items:
            type: object
            properties:
              resource: {type: string, example: deployments.apps}
              writes: {type: integer}
              withoutBodies: {type: integer}
              requestOnly: {type: integer}
              namespaces: *texts
              rules: *texts
              auditIDs: *texts
        rules:
          type: array
          description: Rules that applied and could not answer
          items:
            type: object
            properties:
              rule: {type: string}
              reason: {type: string}
              error: {type: boolean}
              count: {type: integer}
              namespaces: *texts
              auditIDs: *texts
    Verification:
      type: object
      properties:
        intact: {type: boolean}
        summary: {type: string}
        faults: *texts
        notes: *texts
    Report:
      type: object
      properties:
        framework: {$ref: "#/components/schemas/Framework"}
        generated: {type: string, format: date-time}
        period: {$ref: "#/components/schemas/Period"}
        scope: {type: object, properties: {clusters: *texts, namespaces: *texts}}
        integrity: {$ref: "#/components/schemas/Verification"}
        coverage: {$ref: "#/components/schemas/Coverage"}
        timeline: {type: object, nullable: true, properties: {start: {type: string}, stepSeconds: {type: integer}}}
        violations:
          type: object
          properties:
            count: {type: integer}
            bySeverity: &counts {type: object, additionalProperties: {type: integer}}
            byTriage: *counts
        controls:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              title: {type: string}
              support: {type: string, enum: [direct, partial, none]}
              status: &reportStatus {type: string, enum: [observed, none observed, not covered]}
              notes: *texts
              figures: *texts
        figures:
          type: array
          items:
            type: object
            properties:
              id: {type: string, example: manual-changes}
              kind: {type: string, enum: [requests, violations]}
              title: {type: string}
              description: {type: string}
              headline: {type: boolean, description: It is in every report's summary}
              severity: {type: string, description: The highest among its violations}
              partOf: {type: string, description: Set where other figures list the same violations}
              status: *reportStatus
              count: {type: integer}
              open: {type: integer, description: Those of its violations that nobody has triaged}
              actorCount: {type: integer, description: "`actors` has the ten busiest"}
              limits: *texts
              timeline: {type: array, items: {type: integer}}
              actors: {type: array, items: {type: object, properties: {name: {type: string}, count: {type: integer}}}}
              evidence:
                type: array
                description: "The newest `limit`, as records with `detail` in place of `changes`"
                items: {type: object, additionalProperties: true, required: [auditID, time, verb, object, actor, detail]}
