pack: cluster-api
description: Cluster API's node timeouts, which v1beta1 stores as unchecked strings.
params:
  # Zero, which means no limit, is always allowed. A maxSeconds of 0 sets no upper bound.
  minSeconds: 0
  maxSeconds: 0

# These use only what a ValidatingAdmissionPolicy has, so that the rule can be exported.
variables:
  - name: spec
    expression: object.?spec.orValue({})
  # Every place that can hold timeouts. Which of them exist depends on the kind.
  - name: fixedPlaces
    expression: >-
      [{'path': dyn('/spec'), 'at': dyn(variables.spec)},
       {'path': dyn('/spec/topology/controlPlane'), 'at': dyn(variables.spec.?topology.?controlPlane.orValue({}))},
       {'path': dyn('/spec/controlPlane'), 'at': dyn(variables.spec.?controlPlane.orValue({}))},
       {'path': dyn('/spec/template/spec'), 'at': dyn(variables.spec.?template.?spec.orValue({}))},
       {'path': dyn('/spec/machineTemplate'), 'at': dyn(variables.spec.?machineTemplate.orValue({}))},
       {'path': dyn('/spec/machineTemplate/spec'), 'at': dyn(variables.spec.?machineTemplate.?spec.orValue({}))},
       {'path': dyn('/spec/template/spec/machineTemplate'),
        'at': dyn(variables.spec.?template.?spec.?machineTemplate.orValue({}))},
       {'path': dyn('/spec/template/spec/machineTemplate/spec'),
        'at': dyn(variables.spec.?template.?spec.?machineTemplate.?spec.orValue({}))}]
      .map(place, {'path': place.path, 'key': place.path, 'at': place.at})
  - name: workers
    expression: variables.spec.?topology.?workers.or(variables.spec.?workers).orValue({})
  - name: workersPath
    expression: "has(variables.spec.topology) ? '/spec/topology/workers/' : '/spec/workers/'"
  - name: workerPlaces
    expression: >-
      ['machineDeployments', 'machinePools'].map(kind, variables.workers[?kind].orValue([]).transformList(i, worker,
        {'path': dyn(variables.workersPath + kind + '/' + string(i)),
         'key': dyn(kind + '/' + string(worker.?name.or(worker.?class).orValue(''))),
         'at': dyn(worker)}))
  - name: places
    expression: variables.fixedPlaces + variables.workerPlaces[0] + variables.workerPlaces[1]
  # v1beta1 has durations. v1beta2 has whole seconds, which are read as the durations that they stand for.
  - name: byName
    expression: >-
      ['nodeDrainTimeout', 'nodeDeletionTimeout', 'nodeVolumeDetachTimeout'].map(name,
        variables.places.filter(p, name in p.at).map(p,
          {'path': dyn(p.path + '/' + name), 'key': dyn(p.key + '/' + name), 'name': dyn(name),
           'value': dyn(p.at[name]), 'text': dyn(type(p.at[name]) == string ? string(p.at[name]) : '')}) +
        variables.places.filter(p, (name + 'Seconds') in p.at.?deletion.orValue({})).map(p,
          {'path': dyn(p.path + '/deletion/' + name + 'Seconds'), 'key': dyn(p.key + '/' + name),
           'name': dyn(name + 'Seconds'), 'value': dyn(p.at.deletion[name + 'Seconds']),
           'text': dyn(type(p.at.deletion[name + 'Seconds']) == int ? string(p.at.deletion[name + 'Seconds']) + 's' : '')}))
  - name: timeouts
    expression: variables.byName[0] + variables.byName[1] + variables.byName[2]
  - name: nanoseconds
    expression: >-
      {'ns': 1.0, 'us': 1e3, 'µs': 1e3, 'μs': 1e3, 'ms': 1e6, 's': 1e9, 'm': 6e10, 'h': 3.6e12}
  # Go's time.ParseDuration: its grammar, then its range of 64-bit nanoseconds.
  - name: wellFormed
    expression: >-
      variables.timeouts.filter(t, t.text.matches('^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$'))
      .map(t, {'path': t.path, 'negative': dyn(t.text.startsWith('-')),
               'parts': dyn(t.text.findAll('[0-9.]+[^0-9.]+').map(part,
                 double('0' + part.find('[0-9.]+')) * variables.nanoseconds[part.find('[^0-9.]+')]))})
  - name: parsed
    expression: >-
      variables.wellFormed.filter(t, t.parts.all(p, p < 9.3e18) && (t.parts + [0.0]).sum() < 9.3e18 &&
        (t.parts.map(p, uint(p)) + [0u]).sum() <= 9223372036854775807u)
      .transformMapEntry(i, t, {string(t.path): (t.negative ? -1.0 : 1.0) * double((t.parts + [0.0]).sum()) / 1e9})

fixtures:
  cluster:
    metadata: {name: prod, namespace: fleet}
    spec:
      topology:
        controlPlane: {nodeDrainTimeout: 1h30m}
        workers: {machineDeployments: [{class: worker, name: md-0, nodeDeletionTimeout: "0"}]}
  bare:
    metadata: {name: prod, namespace: fleet}

rules:
  - id: capi-invalid-duration
    severity: medium
    description: >-
      A node drain, deletion or volume-detach timeout is not a Go duration, is negative or is out of range.
      Controllers fail on it long after the write was accepted.
    advice: Write a number and a unit, such as 90s or 1h30m; there is no unit for days. 0 means no limit.
    controls: [nist:CM-3]
    guards: true
    ratchet: true
    match:
      - resources:
          - clusters.cluster.x-k8s.io
          - clusterclasses.cluster.x-k8s.io
          - machinedeployments.cluster.x-k8s.io
          - machinesets.cluster.x-k8s.io
          - machinepools.cluster.x-k8s.io
          - machines.cluster.x-k8s.io
          - kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
          - kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io
        outcomes: [applied, denied, failed, dry-run]
      # An object that predates the log is usually first seen in its controller's status update.
      - resources:
          - clusters.cluster.x-k8s.io/status
          - clusterclasses.cluster.x-k8s.io/status
          - machinedeployments.cluster.x-k8s.io/status
          - machinesets.cluster.x-k8s.io/status
          - machinepools.cluster.x-k8s.io/status
          - machines.cluster.x-k8s.io/status
          - kubeadmcontrolplanes.controlplane.cluster.x-k8s.io/status
        outcomes: [applied]
    each: variables.timeouts
    when: >-
      !(item.path in variables.parsed) || variables.parsed[item.path] != 0.0 &&
      (variables.parsed[item.path] < 0.0 || variables.parsed[item.path] < double(params.minSeconds) ||
       params.maxSeconds > 0 && variables.parsed[item.path] > double(params.maxSeconds))
    identity: "[item.key, item.text]"
    path: "{{ item.path }}"
    message: >-
      {{ item.name }} is '{{ item.value }}', which is
      {{ !(item.path in variables.parsed) ? 'not a valid duration'
      : variables.parsed[item.path] < 0.0 ? 'negative' : 'outside the configured range' }}
    testDefaults: {object: cluster}
    tests:
      - {name: valid timeouts, fires: false}
      - name: odd but valid
        object: bare
        set:
          /spec: {nodeDrainTimeout: "-0", nodeDeletionTimeout: +5s, nodeVolumeDetachTimeout: .5s}
          /spec/controlPlane: {nodeDrainTimeout: 5.s, nodeDeletionTimeout: 1s1h, nodeVolumeDetachTimeout: 1µs2μs3us4ns5ms}
          /spec/machineTemplate: {nodeDrainTimeout: 2562047h47m16.854775807s, nodeDeletionTimeout: -0s}
        fires: false
      - name: malformed
        object: bare
        set:
          /spec: {nodeDrainTimeout: "", nodeDeletionTimeout: "00", nodeVolumeDetachTimeout: 1h30}
          /spec/controlPlane: {nodeDrainTimeout: 1d, nodeDeletionTimeout: 5S, nodeVolumeDetachTimeout: .s}
          /spec/machineTemplate: {nodeDrainTimeout: 1e3s, nodeDeletionTimeout: 1h-5m, nodeVolumeDetachTimeout: " 5m"}
        fires:
          - /spec/nodeDrainTimeout
          - /spec/nodeDeletionTimeout
          - /spec/nodeVolumeDetachTimeout
          - /spec/controlPlane/nodeDrainTimeout
          - /spec/controlPlane/nodeDeletionTimeout
          - /spec/controlPlane/nodeVolumeDetachTimeout
          - /spec/machineTemplate/nodeDrainTimeout
          - /spec/machineTemplate/nodeDeletionTimeout
          - /spec/machineTemplate/nodeVolumeDetachTimeout
      - name: too long for 64 bits
        object: bare
        set: {/spec: {nodeDrainTimeout: 2562047h47m17s, nodeDeletionTimeout: 99999999999999999999h}}
        fires: [/spec/nodeDrainTimeout, /spec/nodeDeletionTimeout]
      - {name: no unit, set: {/spec/topology/controlPlane/nodeDrainTimeout: "10"}, fires: true, message: "'10', which is not a valid"}
      - {name: a number, outcome: failed, set: {/spec/topology/controlPlane/nodeDrainTimeout: 10}, fires: true}
      - name: a negative one on a worker
        set: {/spec/topology/workers/machineDeployments/0/nodeDeletionTimeout: -5m}
        fires: /spec/topology/workers/machineDeployments/0/nodeDeletionTimeout
        message: negative
      - name: a ClusterClass's machine pool
        resource: clusterclasses.cluster.x-k8s.io
        object: bare
        set: {/spec/workers/machinePools: [{class: a}, {class: b, nodeDrainTimeout: x}]}
        fires: /spec/workers/machinePools/1/nodeDrainTimeout
      - name: a controller writes quotes
        resource: machinedeployments.cluster.x-k8s.io
        object: bare
        origin: controller
        set: {/spec/template/spec/nodeDrainTimeout: '"10s"'}
        fires: true
      - name: a control plane template
        resource: kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io
        object: bare
        set: {/spec/template/spec/machineTemplate/nodeDrainTimeout: x}
        fires: true
      - name: v1beta2
        resource: kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
        object: bare
        outcome: failed
        set: {/spec/machineTemplate/spec/deletion: {nodeDrainTimeoutSeconds: -1, nodeDeletionTimeoutSeconds: 10}}
        fires: /spec/machineTemplate/spec/deletion/nodeDrainTimeoutSeconds
      - {name: above the range, params: {maxSeconds: 3600}, fires: /spec/topology/controlPlane/nodeDrainTimeout}
      - {name: below the range, params: {minSeconds: 7200}, fires: /spec/topology/controlPlane/nodeDrainTimeout}
      - {name: a bad value stays, given: {/spec/topology/controlPlane/nodeDrainTimeout: "10"}, set: {/spec/paused: true}, fires: false}
      - name: one bad value for another
        given: {/spec/topology/controlPlane/nodeDrainTimeout: "10"}
        set: {/spec/topology/controlPlane/nodeDrainTimeout: 1d}
        fires: true
      - name: workers are reordered
        given: {/spec/topology/workers/machineDeployments: [{name: a, nodeDrainTimeout: x}, {name: b}]}
        set: {/spec/topology/workers/machineDeployments: [{name: b}, {name: a, nodeDrainTimeout: x}]}
        fires: false
      - {name: a dry run, outcome: dry-run, set: {/spec/topology/controlPlane/nodeDrainTimeout: x}, fires: true}
      - name: a controller retries
        origin: controller
        outcome: denied
        set: {/spec/topology/controlPlane/nodeDrainTimeout: x}
        earlier: [{outcome: dry-run}]
        fires: false
      - name: stored after a dry run
        set: {/spec/topology/controlPlane/nodeDrainTimeout: x}
        earlier: [{outcome: dry-run}]
        fires: true
      - name: a patch that names the field needs no old state
        set: {/spec/topology/controlPlane/nodeDrainTimeout: x}
        patch: {spec: {topology: {controlPlane: {nodeDrainTimeout: x}}}}
        unknown: [oldObject]
        fires: true
        severity: medium
