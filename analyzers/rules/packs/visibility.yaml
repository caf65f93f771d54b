pack: visibility
description: What a write was meant to store and did not, and what the log does not let the other rules see.

variables:
  - name: lastApplied
    parameters: [of]
    expression: of.?metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')
  - name: manifest
    expression: parseJSON(lastApplied(object))
  # Controllers copy annotations from parents, so the manifest has to be this very object's.
  - name: manifestIsNew
    expression: >-
      lastApplied(object) != '' && (!known.oldObject ? submitted != null && lastApplied(submitted) != ''
      : oldObject == null || lastApplied(oldObject) != lastApplied(object)) &&
      type(variables.manifest) == map && ['apiVersion', 'kind'].all(k, variables.manifest[?k] == object[?k])
  # A JSON Patch is replayed on the old object, whose own fields the server may clear for other reasons.
  - name: droppedFromPatch
    expression: >-
      submitted == null ? [] : missingFields(submitted, object).filter(field,
        type(event.requestObject) == map || valueAt(oldObject, field.path) == null)
  - name: dropped
    expression: >-
      variables.droppedFromPatch +
      (variables.manifestIsNew ? missingFields(variables.manifest, object) : [])

fixtures:
  search:
    apiVersion: example.com/v1
    kind: Search
    metadata: {name: logs, namespace: search}
    spec: {version: "8", sets: [{name: a, count: 1}, {name: b, count: 1}]}

rules:
  - id: unknown-field-dropped
    severity: medium
    description: >-
      A key in a patch, or in the manifest that kubectl apply recorded, is missing from the stored object.
      The server pruned it and reported success.
    advice: Correct the key's spelling or place (see kubectl explain), and apply with --validate=strict.
    controls: [nist:CM-3]
    match:
      - {resources: ["*"], exceptResources: ["*/scale"], origins: [manual, automation], outcomes: [applied]}
      - resources: ["*"]
        exceptResources: [events, "*/scale"]
        operations: [create, update]
        verbs: [create, patch]
        origins: [controller]
        outcomes: [applied]
        controlPlane: false
    # Secrets and ConfigMaps have no structure to get wrong, and are best logged without bodies.
    each: "!known.object && request.resource.resource in ['secrets', 'configmaps'] ? [] : variables.dropped"
    # These the server ignores or consumes by design, and labels and annotations are never pruned.
    when: >-
      !item.path.matches('^/(status|metadata/(namespace|managedFields|selfLink|labels|annotations))(/|$)') &&
      !(request.resource.resource == 'secrets' && item.path == '/stringData')
    path: "{{ item.path }}"
    message: "The server dropped {{ item.path }}, which was sent as {{ item.value }}"
    testDefaults: {resource: searches.example.com, object: search, set: {/spec/version: "9"}}
    tests:
      - {name: a misspelt key in a patch, patch: {spec: {version: "9", replcas: 3}}, fires: /spec/replcas}
      - {name: inside a list item, patch: {spec: {sets: [{name: b, cuont: 2}]}}, fires: /spec/sets/1/cuont}
      - {name: in a JSON patch, patch: [{op: add, path: /spec/sets/0/cuont, value: 2}], fires: /spec/sets/0/cuont}
      - name: a field that the server clears after a JSON patch
        given: {/spec/nodePort: 30080}
        set: {/spec/version: "9", /spec/nodePort: null}
        patch: [{op: replace, path: /spec/version, value: "9"}]
        fires: false
      - {name: by a controller, origin: controller, patch: {spec: {replcas: 3}}, fires: true}
      - name: by a controller, to a built-in kind
        resource: deployments.apps
        origin: controller
        patch: {spec: {replcas: 3}}
        fires: /spec/replcas
      - name: in the manifest that apply recorded
        operation: create
        set:
          /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: >-
            {"apiVersion": "example.com/v1", "kind": "Search", "spec": {"version": "8", "tls": {"on": true}}}
        fires: /spec/tls
      - name: in a manifest from before
        given:
          /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: >-
            {"apiVersion": "example.com/v1", "kind": "Search", "spec": {"tls": {"on": true}}}
        patch: {spec: {version: "9"}}
        fires: false
      - name: nulls, directives and empty values
        patch: {status: {ok: true}, spec: {a: null, b: "", c: {d: false}, e: [], f: 0, $retainKeys: [version]}}
        fires: false
      - {name: a deleted list item, patch: {spec: {sets: [{name: c, $patch: delete}]}}, fires: false}
      - {name: a Secret's stringData, resource: secrets, patch: {stringData: {password: x}}, fires: false}

  - id: unseen-edit
    severity: low
    description: >-
      Someone other than a controller wrote to a resource that an operator pack guards, and the log lacks the body
      or the old state needed to judge it.
    advice: Look at the object by hand. Log this resource at RequestResponse level; kubewitness coverage gives the lines.
    controls: [nist:AU-12]
    fallback: true
    provisional: true
    match: {resources: ["*/*"], operations: [create, update, delete], origins: [manual, automation], outcomes: [applied]}
    message: "{{ unseen.map(u, u.rule).join(', ') }} could not judge this edit: {{ unseen[0].reason }}"
    testDefaults: {resource: hardware.tinkerbell.org, object: search, set: {/spec/version: "9"}}
    tests:
      - {name: no bodies, unknown: [object, oldObject], fires: true, message: tinkerbell-hardware-in-use could not}
      - {name: no old state, unknown: [oldObject], fires: true}
      - {name: both are there, fires: false}
      - {name: a controller, origin: controller, unknown: [object, oldObject], fires: false}
      - {name: a resource that no pack guards, resource: deployments.apps, unknown: [object, oldObject], fires: false}
