pack: eck
description: Elastic Cloud on Kubernetes, whose CRDs accept anything inside a podTemplate.

variables:
  - name: places
    expression: >-
      ['/spec/podTemplate', '/spec/nodeSets/*/podTemplate', '/spec/daemonSet/podTemplate',
       '/spec/deployment/podTemplate', '/spec/statefulSet/podTemplate']
  - name: unknownIn
    parameters: [manifest]
    expression: variables.places.map(place, unknownFields(manifest, place, 'PodTemplateSpec')).flatten()
  # Where the server emptied a template, only what the client sent shows the slip.
  - name: prunedFrom
    parameters: [manifest]
    expression: unknownIn(manifest).filter(field, valueAt(object, field.within) == {})
  - name: faults
    expression: >-
      unknownIn(object) + prunedFrom(submitted) +
      prunedFrom(parseJSON(object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')))

fixtures:
  elasticsearch:
    metadata: {name: logs, namespace: search}
    spec:
      version: 8.15.0
      nodeSets:
        - name: hot
          config: {anything: goes}
          podTemplate:
            metadata: {creationTimestamp: null, labels: {any: label}}
            spec: {containers: [{name: elasticsearch, resources: {limits: {memory: 2Gi}}}]}
  bare:
    metadata: {name: ui, namespace: search}
    spec: {version: 8.15.0}

rules:
  - id: eck-unknown-field
    severity: medium
    description: >-
      A podTemplate holds a key that PodTemplateSpec lacks. The write succeeds and the operator ignores the key.
    advice: Move the key where it belongs, or correct its spelling. The pods run without it until then.
    controls: [nist:CM-3]
    guards: true
    ratchet: true
    match:
      - resources:
          - elasticsearches.elasticsearch.k8s.elastic.co
          - kibanas.kibana.k8s.elastic.co
          - apmservers.apm.k8s.elastic.co
          - enterprisesearches.enterprisesearch.k8s.elastic.co
          - elasticmapsservers.maps.k8s.elastic.co
          - logstashes.logstash.k8s.elastic.co
          - packageregistries.packageregistry.k8s.elastic.co
          - autoopsagentpolicies.autoops.k8s.elastic.co
          - beats.beat.k8s.elastic.co
          - agents.agent.k8s.elastic.co
      # An object that predates the log is usually first seen in its operator's status update.
      - resources:
          - elasticsearches.elasticsearch.k8s.elastic.co/status
          - kibanas.kibana.k8s.elastic.co/status
          - apmservers.apm.k8s.elastic.co/status
          - enterprisesearches.enterprisesearch.k8s.elastic.co/status
          - elasticmapsservers.maps.k8s.elastic.co/status
          - logstashes.logstash.k8s.elastic.co/status
          - packageregistries.packageregistry.k8s.elastic.co/status
          - autoopsagentpolicies.autoops.k8s.elastic.co/status
          - beats.beat.k8s.elastic.co/status
          - agents.agent.k8s.elastic.co/status
        outcomes: [applied]
    each: variables.faults
    identity: "[item.keyedPath, item.value]"
    path: "{{ item.path }}"
    message: "'{{ item.key }}' is not a field here, so it has no effect{{ item.hint == '' ? '' : '; ' + item.hint }}"
    testDefaults: {object: elasticsearch}
    tests:
      - {name: a valid partial template, fires: false}
      - name: tolerations one level too high
        given: {/spec/nodeSets/0/podTemplate/tolerations: [{key: gvisor}]}
        fires: /spec/nodeSets/0/podTemplate/tolerations
        message: it belongs under spec
      - name: a typo in a container
        set: {/spec/nodeSets/0/podTemplate/spec/containers/0/resource: {}}
        fires: true
        message: did you mean 'resources'?
      - {name: the wrong case, set: {/spec/nodeSets/0/podTemplate/spec/NodeSelector: {}}, fires: true, message: "'nodeSelector'"}
      - name: one level too low
        set: {/spec/nodeSets/0/podTemplate/spec/containers/0/volumes: []}
        fires: true
        message: higher up, in /spec/nodeSets/0/podTemplate/spec
      - {name: a field newer than the schema's apiserver, set: {/spec/nodeSets/0/podTemplate/spec/schedulingGroup: {a: b}}, fires: false}
      - {name: Kibana, resource: kibanas.kibana.k8s.elastic.co, object: bare, set: {/spec/podTemplate/labels: {}}, fires: true}
      - {name: a Beat, resource: beats.beat.k8s.elastic.co, object: bare, set: {/spec/daemonSet/podTemplate/x: 1}, fires: true}
      - name: an Agent
        resource: agents.agent.k8s.elastic.co
        object: bare
        set: {/spec/deployment/podTemplate/x: 1, /spec/statefulSet/podTemplate/x: 1}
        fires: [/spec/deployment/podTemplate/x, /spec/statefulSet/podTemplate/x]
      - {name: an old slip stays, given: {/spec/nodeSets/0/podTemplate/x: 1}, set: {/spec/version: 8.16.0}, fires: false}
      - name: an old slip moves down the list
        given: {/spec/nodeSets: [{name: hot, podTemplate: {x: 1}}]}
        set: {/spec/nodeSets: [{name: new}, {name: hot, podTemplate: {x: 1}}]}
        fires: false
      - name: the same slip in another node set
        given: {/spec/nodeSets: [{name: hot, podTemplate: {x: 1}}]}
        set: {/spec/nodeSets: [{name: new, podTemplate: {x: 1}}, {name: hot, podTemplate: {x: 1}}]}
        fires: /spec/nodeSets/0/podTemplate/x
      - name: first seen already there
        resource: elasticsearches.elasticsearch.k8s.elastic.co/status
        origin: controller
        given: {/spec/nodeSets/0/podTemplate/x: 1}
        set: {/status/health: green}
        unknown: [oldObject]
        fires: true
        severity: info
      - name: and only once
        given: {/spec/nodeSets/0/podTemplate/x: 1}
        set: {/spec/version: 8.16.0}
        unknown: [oldObject]
        earlier: [{ago: 1h}]
        fires: false
      - name: pruned, but in the patch
        set: {/spec/nodeSets/0/podTemplate: {}}
        patch: {spec: {nodeSets: [{name: hot, podTemplate: {tolerations: [{key: gvisor}]}}]}}
        fires: /spec/nodeSets/0/podTemplate/tolerations
      - name: pruned, but in the manifest that apply recorded
        given:
          /spec/nodeSets/0/podTemplate: {}
          /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: >-
            {"spec": {"nodeSets": [{"name": "hot", "podTemplate": {"tolerations": []}}]}}
        fires: /spec/nodeSets/0/podTemplate/tolerations
