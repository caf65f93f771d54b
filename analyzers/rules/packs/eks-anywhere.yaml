pack: eks-anywhere
description: >-
  What the EKS Anywhere Cluster webhook refuses. Objects with spec.eksaVersion follow today's webhook, and all others
  that of v0.11.
params:
  # Whether the controller runs with FULL_LIFECYCLE_API, which no event shows: true, false or null for unknown.
  fullLifecycle: null

# These use only what a ValidatingAdmissionPolicy has, so that the immutability rules can be exported.
variables:
  - name: spec
    expression: object.?spec.orValue({})
  - name: oldSpec
    expression: oldObject.?spec.orValue({})
  - name: today
    expression: has(variables.spec.eksaVersion) || oldObject != null && has(variables.oldSpec.eksaVersion)
  - name: paused
    expression: object.metadata.?annotations[?'anywhere.eks.amazonaws.com/paused'].orValue('') == 'true'
  - name: wasPaused
    expression: oldObject.metadata.?annotations[?'anywhere.eks.amazonaws.com/paused'].orValue('') == 'true'
  - name: selfManaged
    expression: variables.spec.?managementCluster.?name.orValue('') in [dyn(''), dyn(object.metadata.?name.orValue(''))]
  - name: wasSelfManaged
    expression: variables.oldSpec.?managementCluster.?name.orValue('') in [dyn(''), dyn(oldObject.metadata.name)]
  - name: provider
    expression: variables.spec.?datacenterRef.?kind.orValue('')

  # The old and the new spec as the webhook compares them, after its defaults. Each field becomes a list whose order
  # does not count, and which is empty where the webhook tells a missing field from an empty one.
  - name: sides
    expression: >-
      [variables.oldSpec, variables.spec].map(s, {
        '/spec/managementCluster': dyn(
          s.?managementCluster.?name.orValue('') == '' ? [object.metadata.name] : [s.managementCluster.name]),
        '/spec/datacenterRef': dyn([s.?datacenterRef.?kind.orValue('') + '/' + s.?datacenterRef.?name.orValue('')]),
        '/spec/gitOpsRef': dyn(has(s.gitOpsRef) ? [s.gitOpsRef.?kind.orValue('') + '/' + s.gitOpsRef.?name.orValue('')] : []),
        '/spec/kubernetesVersion': dyn([s.?kubernetesVersion.orValue('')]),
        '/spec/controlPlaneConfiguration/endpoint': dyn(s.?controlPlaneConfiguration.?endpoint.hasValue() ?
          [string(s.controlPlaneConfiguration.endpoint.?host.orValue(''))].map(host,
            variables.today && variables.provider == 'CloudStackDatacenterConfig' && !host.matches(':[0-9]+$')
            ? host + ':6443' : host) : []),
        '/spec/controlPlaneConfiguration/count': dyn([s.?controlPlaneConfiguration.?count.orValue(0)]),
        '/spec/controlPlaneConfiguration/machineGroupRef': dyn(s.?controlPlaneConfiguration.?machineGroupRef.hasValue() ?
          [s.controlPlaneConfiguration.machineGroupRef].map(r, r.?kind.orValue('') + '/' + r.?name.orValue('')) : []),
        '/spec/controlPlaneConfiguration/labels': dyn([s.?controlPlaneConfiguration.?labels.orValue({})]),
        '/spec/controlPlaneConfiguration/taints': [s.?controlPlaneConfiguration.?taints.orValue([]).map(t,
          t.?key.orValue('') + '=' + t.?value.orValue('') + ':' + t.?effect.orValue('') + t.?timeAdded.orValue(''))]
          .map(taints, variables.today ? dyn([taints]) : dyn(taints))[0],
        '/spec/clusterNetwork/pods': dyn(s.?clusterNetwork.?pods.?cidrBlocks.orValue([])),
        '/spec/clusterNetwork/services': dyn(s.?clusterNetwork.?services.?cidrBlocks.orValue([])),
        '/spec/clusterNetwork/dns': dyn(s.?clusterNetwork.?dns.?resolvConf.hasValue() ?
          [s.clusterNetwork.dns.resolvConf.?path.orValue('')] : []),
        '/spec/clusterNetwork/nodes': dyn(s.?clusterNetwork.?nodes.hasValue() ? [s.clusterNetwork.nodes] : []),
        '/spec/clusterNetwork/cniConfig': dyn(s.?clusterNetwork.?cniConfig.hasValue() ?
          ['cilium', 'kindnetd'].filter(cni, cni in s.clusterNetwork.cniConfig)
            .map(cni, cni + '/' + s.clusterNetwork.cniConfig[cni].?policyEnforcementMode.orValue('')) :
          ['cilium', 'kindnetd'].filter(cni, string(s.?clusterNetwork.?cni.orValue('')).startsWith(cni)).map(cni, cni + '/')),
        '/spec/proxyConfiguration': dyn(has(s.proxyConfiguration) ?
          ['httpProxy', 'httpsProxy'].map(key, key + '=' + s.proxyConfiguration[?key].orValue('')) +
          s.proxyConfiguration.?noProxy.orValue([]).map(host, 'noProxy=' + host) : []),
        '/spec/externalEtcdConfiguration': dyn(has(s.externalEtcdConfiguration) ?
          [variables.today ? 0 : int(s.externalEtcdConfiguration.?count.orValue(0))] : []),
        '/spec/identityProviderRefs': [s.?identityProviderRefs.orValue([]).map(r,
          string(r.?kind.orValue('') + '/' + r.?name.orValue('')))].map(refs,
            !variables.today && variables.wasSelfManaged ? dyn(refs) :
            dyn(refs.filter(r, r.startsWith('AWSIamConfig/'))[?0].optMap(r, [r]).orValue([])))[0]
      })
  - name: frozen
    expression: >-
      ['managementCluster', 'datacenterRef', 'controlPlaneConfiguration/endpoint', 'clusterNetwork/pods',
       'clusterNetwork/services', 'clusterNetwork/dns', 'proxyConfiguration'] +
      (variables.today ?
        ['clusterNetwork/nodes', 'externalEtcdConfiguration'] +
        (variables.wasSelfManaged ? [] : ['gitOpsRef']) +
        (variables.sides.all(side, size(side['/spec/identityProviderRefs']) > 0) ? ['identityProviderRefs'] : []) +
        (variables.provider == 'TinkerbellDatacenterConfig' ?
          ['controlPlaneConfiguration/labels', 'controlPlaneConfiguration/taints'] : [])
      : ['clusterNetwork/cniConfig', 'gitOpsRef', 'identityProviderRefs'] +
        (has(variables.spec.externalEtcdConfiguration) ? ['externalEtcdConfiguration'] : []) +
        (variables.wasSelfManaged ?
          ['kubernetesVersion', 'controlPlaneConfiguration/count', 'controlPlaneConfiguration/machineGroupRef',
           'controlPlaneConfiguration/labels', 'controlPlaneConfiguration/taints'] : []))
  - name: changedFields
    expression: >-
      variables.frozen.map(field, '/spec/' + field).filter(path,
        size(variables.sides[0][path]) != size(variables.sides[1][path]) ||
        variables.sides[0][path].exists(x,
          size(variables.sides[0][path].filter(y, y == x)) != size(variables.sides[1][path].filter(y, y == x))))
  - name: groups
    expression: variables.spec.?workerNodeGroupConfigurations.orValue([])
  - name: oldGroups
    expression: variables.oldSpec.?workerNodeGroupConfigurations.orValue([])
  # For each worker group, a list of the one or no old group of its name.
  - name: formerGroups
    expression: >-
      variables.groups.map(group,
        variables.oldGroups.filter(old, old.?name.orValue('md-0') == group.?name.orValue('md-0')))
  - name: changedGroups
    expression: >-
      !variables.today || variables.provider != 'TinkerbellDatacenterConfig' ? [] :
      variables.groups.transformList(i, group,
        variables.formerGroups[i].exists(old, old.?labels.orValue({}) != group.?labels.orValue({})),
        '/spec/workerNodeGroupConfigurations/' + string(i) + '/labels') +
      variables.groups.transformList(i, group,
        variables.formerGroups[i].exists(old, old.?taints.orValue([]) != group.?taints.orValue([])),
        '/spec/workerNodeGroupConfigurations/' + string(i) + '/taints')
  - name: changed
    expression: variables.changedFields + variables.changedGroups

fixtures:
  modern:
    metadata: {name: apps, namespace: fleet}
    spec:
      <<: &common
        kubernetesVersion: "1.23"
        managementCluster: {name: mgmt}
        datacenterRef: {kind: TinkerbellDatacenterConfig, name: dc-1}
        controlPlaneConfiguration:
          count: 3
          endpoint: {host: 192.0.2.10}
          machineGroupRef: {kind: TinkerbellMachineConfig, name: cp}
          taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}]
        workerNodeGroupConfigurations: [{name: md-0, count: 2, machineGroupRef: {name: workers}}]
        clusterNetwork:
          cniConfig: {cilium: {}}
          pods: {cidrBlocks: [192.168.0.0/16]}
          services: {cidrBlocks: [10.96.0.0/12]}
        proxyConfiguration: {httpProxy: "192.0.2.1:3128", httpsProxy: "https://proxy.example.com:3128", noProxy: [a, b]}
      eksaVersion: v0.21.0
  workload:
    metadata: {name: apps, namespace: fleet}
    spec: {<<: *common, bundlesRef: {name: bundles-15}}
  management:
    metadata: {name: mgmt, namespace: fleet}
    spec: {<<: *common, bundlesRef: {name: bundles-15}}

defaults:
  guards: true
  controls: [nist:CM-3, soc2:CC8.1]
  match: {resources: [clusters.anywhere.eks.amazonaws.com], operations: [update]}
  testDefaults: {object: workload}

rules:
  - id: eksa-immutable-field
    severity: high
    description: An immutable field of a Cluster changes while the old object is not paused.
    advice: Put the old value back. The controller cannot move a running cluster to the new one.
    each: "variables.wasPaused ? [] : variables.changed"
    path: "{{ item }}"
    message: "{{ item }} is immutable, and went from {{ valueAt(oldObject, item) }} to {{ valueAt(object, item) }}"
    tests:
      - name: the endpoint
        set: {/spec/controlPlaneConfiguration/endpoint/host: 192.0.2.99}
        fires: /spec/controlPlaneConfiguration/endpoint
        message: 192.0.2.99
      - {name: the management cluster, set: {/spec/managementCluster/name: other}, fires: /spec/managementCluster}
      - {name: self-managed either way, object: management, set: {/spec/managementCluster: null}, fires: false}
      - {name: the datacenter, set: {/spec/datacenterRef/name: dc-2}, fires: /spec/datacenterRef}
      - {name: an empty gitOpsRef is not none, set: {/spec/gitOpsRef: {}}, fires: /spec/gitOpsRef}
      - name: the network
        set:
          /spec/clusterNetwork/pods/cidrBlocks: [172.16.0.0/16]
          /spec/clusterNetwork/services/cidrBlocks: [10.0.0.0/12]
          /spec/clusterNetwork/dns/resolvConf: {}
        fires: [/spec/clusterNetwork/pods, /spec/clusterNetwork/services, /spec/clusterNetwork/dns]
      - {name: the CNI, set: {/spec/clusterNetwork/cniConfig: {kindnetd: {}}}, fires: /spec/clusterNetwork/cniConfig}
      - {name: its policy mode, set: {/spec/clusterNetwork/cniConfig/cilium/policyEnforcementMode: default}, fires: true}
      - name: the CNI's older spelling
        set: {/spec/clusterNetwork/cniConfig: null, /spec/clusterNetwork/cni: cilium-enterprise}
        fires: false
      - {name: the node mask, set: {/spec/clusterNetwork/nodes/cidrMaskSize: 25}, fires: false}
      - {name: a proxy, set: {/spec/proxyConfiguration/httpProxy: "other:80"}, fires: /spec/proxyConfiguration}
      - {name: noProxy is reordered, set: {/spec/proxyConfiguration/noProxy: [b, a]}, fires: false}
      - {name: noProxy repeats an entry, set: {/spec/proxyConfiguration/noProxy: [a, a]}, fires: true}
      - {name: external etcd is added, set: {/spec/externalEtcdConfiguration/count: 3}, fires: true}
      - {name: or resized, given: {/spec/externalEtcdConfiguration/count: 3}, set: {/spec/externalEtcdConfiguration/count: 5}, fires: true}
      - {name: or removed, given: {/spec/externalEtcdConfiguration/count: 3}, set: {/spec/externalEtcdConfiguration: null}, fires: false}
      - {name: a workload gains IAM, set: {/spec/identityProviderRefs: [{kind: AWSIamConfig, name: a}]}, fires: true}
      - {name: a workload gains OIDC, set: {/spec/identityProviderRefs: [{kind: OIDCConfig, name: a}]}, fires: false}
      - name: a workload is upgraded and scaled
        set: {/spec/kubernetesVersion: "1.24", /spec/controlPlaneConfiguration/count: 5}
        fires: false
      - name: a management cluster freezes more
        object: management
        set:
          /spec/kubernetesVersion: "1.24"
          /spec/identityProviderRefs: [{kind: OIDCConfig, name: a}]
          /spec/controlPlaneConfiguration/count: 5
          /spec/controlPlaneConfiguration/machineGroupRef/name: other
          /spec/controlPlaneConfiguration/labels: {a: b}
          /spec/controlPlaneConfiguration/taints: []
        fires:
          - /spec/kubernetesVersion
          - /spec/identityProviderRefs
          - /spec/controlPlaneConfiguration/count
          - /spec/controlPlaneConfiguration/machineGroupRef
          - /spec/controlPlaneConfiguration/labels
          - /spec/controlPlaneConfiguration/taints
      - name: its taints are reordered
        object: management
        set: {/spec/controlPlaneConfiguration/taints/0/key: b, /spec/controlPlaneConfiguration/taints/1/key: a}
        fires: false
      - name: paused before
        given: {/metadata/annotations/anywhere.eks.amazonaws.com~1paused: "true"}
        set: {/spec/datacenterRef/name: dc-2}
        fires: false
      - name: paused by the same request
        set: {/spec/datacenterRef/name: dc-2, /metadata/annotations/anywhere.eks.amazonaws.com~1paused: "true"}
        fires: true
      - name: what today's webhook set free
        object: modern
        given: {/metadata/name: mgmt, /spec/externalEtcdConfiguration/count: 3}
        set:
          /spec/kubernetesVersion: "1.24"
          /spec/clusterNetwork/cniConfig/cilium/policyEnforcementMode: always
          /spec/externalEtcdConfiguration/count: 5
          /spec/gitOpsRef: {kind: FluxConfig, name: flux}
          /spec/identityProviderRefs: [{kind: AWSIamConfig, name: a}]
        fires: false
      - name: what today's webhook froze
        object: modern
        given: {/spec/externalEtcdConfiguration/count: 3, /spec/identityProviderRefs: [{kind: AWSIamConfig, name: a}]}
        set:
          /spec/clusterNetwork/nodes/cidrMaskSize: 25
          /spec/externalEtcdConfiguration: null
          /spec/identityProviderRefs/0/name: b
          /spec/gitOpsRef: {kind: FluxConfig, name: flux}
          /spec/controlPlaneConfiguration/labels: {a: b}
          /spec/controlPlaneConfiguration/taints/0/key: b
          /spec/controlPlaneConfiguration/taints/1/key: a
          /spec/workerNodeGroupConfigurations/0/labels: {a: b}
          /spec/workerNodeGroupConfigurations/0/taints: [{key: a}]
        fires:
          - /spec/clusterNetwork/nodes
          - /spec/externalEtcdConfiguration
          - /spec/identityProviderRefs
          - /spec/gitOpsRef
          - /spec/controlPlaneConfiguration/labels
          - /spec/controlPlaneConfiguration/taints
          - /spec/workerNodeGroupConfigurations/0/labels
          - /spec/workerNodeGroupConfigurations/0/taints
      - name: CloudStack's default port
        object: modern
        given: {/spec/datacenterRef/kind: CloudStackDatacenterConfig}
        set: {/spec/controlPlaneConfiguration/endpoint/host: "192.0.2.10:6443"}
        fires: false

  - id: eksa-paused-bypass
    severity: medium
    severityExpression: "origin == 'automation' && actor.confidence == 'claimed' ? 'low' : ''"
    description: An immutable field changes while the old object is paused, which the webhook lets through.
    advice: Unless eksctl anywhere made the change during an upgrade, put the old value back before unpausing.
    each: "variables.wasPaused ? variables.changed : []"
    path: "{{ item }}"
    message: >-
      {{ item }} is immutable, and went from {{ valueAt(oldObject, item) }} to {{ valueAt(object, item) }} behind a pause
    testDefaults:
      object: workload
      given: {/metadata/annotations/anywhere.eks.amazonaws.com~1paused: "true"}
      set: {/spec/datacenterRef/name: dc-2}
    tests:
      - {name: by a person, fires: /spec/datacenterRef, severity: medium}
      - {name: by the CLI, origin: automation, actor: {confidence: claimed}, claimsAutomation: true, fires: true, severity: low}
      - {name: not paused, given: {}, fires: false}
      - {name: a mutable field, set: {/spec/kubernetesVersion: "1.24"}, fires: false}

  - id: eksa-bundles-ref-removed
    severity: high
    description: spec.bundlesRef goes away, paused or not, and no eksaVersion takes its place.
    advice: Restore spec.bundlesRef, or set spec.eksaVersion. Without either, the cluster's release is unknown.
    when: has(variables.oldSpec.bundlesRef) && !has(variables.spec.bundlesRef) && !has(variables.spec.eksaVersion)
    path: /spec/bundlesRef
    message: spec.bundlesRef was {{ variables.oldSpec.bundlesRef }} and is gone
    tests:
      - {name: removed, set: {/spec/bundlesRef: null}, fires: true}
      - name: removed behind a pause
        given: {/metadata/annotations/anywhere.eks.amazonaws.com~1paused: "true"}
        set: {/spec/bundlesRef: null}
        fires: true
      - {name: eksaVersion takes over, set: {/spec/bundlesRef: null, /spec/eksaVersion: v0.17.0}, fires: false}
      - {name: changed, set: {/spec/bundlesRef/name: bundles-16}, fires: false}

  - id: eksa-unsupported-create
    severity: high
    description: >-
      A self-managed cluster is created unpaused. With the fullLifecycle param set, also an unpaused workload cluster
      created while it is off, and an unpaused self-managed cluster updated while it is on.
    advice: Create and upgrade management clusters with eksctl anywhere, which pauses them first.
    match: {resources: [clusters.anywhere.eks.amazonaws.com]}
    when: (request.operation == 'CREATE' || params.fullLifecycle == true) && !variables.paused
    checks:
      - when: >-
          request.operation == 'CREATE' && variables.selfManaged && !(variables.today &&
          object.metadata.?annotations[?'anywhere.eks.amazonaws.com/managed-by-cli'].orValue('') == 'true')
        path: /spec/managementCluster
        message: A self-managed cluster was created unpaused, inside an existing cluster
      - when: request.operation == 'CREATE' && !variables.today && !variables.selfManaged && params.fullLifecycle == false
        path: /spec/managementCluster
        message: A workload cluster was created unpaused, with the full lifecycle API off
      - when: request.operation == 'CREATE' && variables.today && has(variables.spec.etcdEncryption)
        path: /spec/etcdEncryption
        message: etcdEncryption cannot be set while a cluster is created
      - when: request.operation == 'UPDATE' && variables.selfManaged && !variables.today
        message: A self-managed cluster was updated unpaused, with the full lifecycle API on
    tests:
      - {name: self-managed and unpaused, object: management, fires: true}
      - {name: no management cluster at all, given: {/spec/managementCluster: null}, fires: true}
      - {name: paused, object: management, given: {/metadata/annotations/anywhere.eks.amazonaws.com~1paused: "true"}, fires: false}
      - name: by today's CLI
        object: modern
        given: {/metadata/name: mgmt, /metadata/annotations/anywhere.eks.amazonaws.com~1managed-by-cli: "true"}
        fires: false
      - {name: encrypted from the start, object: modern, given: {/spec/etcdEncryption: []}, fires: /spec/etcdEncryption}
      - {name: a workload cluster, fires: false}
      - {name: with the flag off, params: {fullLifecycle: false}, fires: true}
      - {name: an update, object: management, set: {/metadata/labels/a: b}, fires: false}
      - {name: with the flag on, object: management, params: {fullLifecycle: true}, set: {/metadata/labels/a: b}, fires: true}

  - id: eksa-unsupported-upgrade
    severity: high
    description: >-
      A cluster with spec.eksaVersion is downgraded, skips a minor version, loses its eksaVersion, leaves workers too
      far behind, or on Tinkerbell scales while it upgrades. No pause allows these.
    advice: Go back to the old version, then upgrade one minor version at a time, with no other change.
    variables:
      # 1.23 and v1.23.4 are 1023; -1 is no version.
      - name: release
        parameters: [version]
        expression: >-
          [version.find('^v?[0-9]{1,6}[.][0-9]{1,3}').findAll('[0-9]+')]
          .map(n, size(n) == 2 ? int(n[0]) * 1000 + int(n[1]) : -1)[0]
      - name: isStep
        parameters: [from, to]
        expression: release(from) >= 0 && release(to) - release(from) in [0, 1]
      - {name: version, expression: "variables.spec.?kubernetesVersion.orValue('')"}
      - {name: oldVersion, expression: "variables.oldSpec.?kubernetesVersion.orValue('')"}
      - name: workers
        expression: >-
          variables.groups.transformList(i, group, {
            'path': '/spec/workerNodeGroupConfigurations/' + string(i) + '/kubernetesVersion',
            'name': group.?name.orValue('md-0'), 'pinned': has(group.kubernetesVersion),
            'version': group.?kubernetesVersion.orValue(variables.version),
            'wasPinned': variables.formerGroups[i].exists(old, has(old.kubernetesVersion)),
            'was': variables.formerGroups[i].map(old, old.?kubernetesVersion.orValue(variables.oldVersion))})
      - name: sizes
        parameters: [spec]
        expression: >-
          [spec.?controlPlaneConfiguration.?count.orValue(0), spec.?workerNodeGroupConfigurations.orValue([])
            .transformMapEntry(i, g, {g.?name.orValue('md-0') + (i > 0 && !has(g.name) ? string(i) : ''): g.?count.orValue(1)})]
    when: variables.today
    checks:
      - when: variables.version != variables.oldVersion && !isStep(variables.oldVersion, variables.version)
        path: /spec/kubernetesVersion
        message: kubernetesVersion went from {{ variables.oldVersion }} to {{ variables.version }}, not up by one minor version
      - when: has(variables.oldSpec.eksaVersion) && !has(variables.spec.eksaVersion)
        path: /spec/eksaVersion
        message: eksaVersion was {{ variables.oldSpec.eksaVersion }} and is gone
      - when: >-
          has(variables.oldSpec.eksaVersion) && has(variables.spec.eksaVersion) &&
          object.metadata.?annotations[?'anywhere.eks.amazonaws.com/skip-eksa-version-skew-check'].orValue('') != 'true' &&
          release(variables.oldSpec.eksaVersion) >= 0 && !variables.spec.eksaVersion.matches('^v?0[.]19[.]0([-+]|$)') &&
          !isStep(variables.oldSpec.eksaVersion, variables.spec.eksaVersion) &&
          !(oldObject.?status.?failureReason.orValue('') == 'EksaVersionInvalid' &&
            release(variables.spec.eksaVersion) < release(variables.oldSpec.eksaVersion))
        path: /spec/eksaVersion
        message: >-
          eksaVersion went from {{ variables.oldSpec.eksaVersion }} to {{ variables.spec.eksaVersion }},
          not up by one minor version
      - each: variables.workers
        when: (item.pinned || item.wasPinned) && item.was.exists(was, was != item.version && !isStep(was, item.version))
        path: "{{ item.path }}"
        message: Workers {{ item.name }} went from {{ item.was[0] }} to {{ item.version }}, not up by one minor version
      - each: variables.workers
        when: >-
          item.pinned && (item.was != [item.version] || variables.version != variables.oldVersion) &&
          !(release(variables.version) - release(item.version) in [0, 1, 2])
        path: "{{ item.path }}"
        message: Workers {{ item.name }} at {{ item.version }} are not 0 to 2 minor versions behind {{ variables.version }}
      - each: variables.workers
        when: item.wasPinned && !item.pinned && release(variables.version) > release(variables.oldVersion)
        path: "{{ item.path }}"
        message: Workers {{ item.name }} lost their own version while the cluster was upgraded
      - when: >-
          variables.provider == 'TinkerbellDatacenterConfig' && variables.version != variables.oldVersion &&
          sizes(variables.spec) != sizes(variables.oldSpec)
        path: /spec/kubernetesVersion
        message: A Tinkerbell cluster was scaled while its version changed
    testDefaults: {object: modern}
    tests:
      - {name: one step, set: {/spec/kubernetesVersion: "1.24", /spec/eksaVersion: v0.22.1}, fires: false}
      - {name: two steps, set: {/spec/kubernetesVersion: "1.25"}, fires: /spec/kubernetesVersion}
      - {name: a downgrade, set: {/spec/kubernetesVersion: "1.22"}, fires: true}
      - {name: the older webhook has no such check, object: workload, set: {/spec/kubernetesVersion: "1.25"}, fires: false}
      - {name: eksaVersion goes, set: {/spec/eksaVersion: null}, fires: /spec/eksaVersion}
      - {name: eksaVersion skips, set: {/spec/eksaVersion: v0.23.0}, fires: /spec/eksaVersion}
      - name: with the check turned off
        set: {/spec/eksaVersion: v0.23.0, /metadata/annotations/anywhere.eks.amazonaws.com~1skip-eksa-version-skew-check: "true"}
        fires: false
      - {name: back from a bad one, given: {/status/failureReason: EksaVersionInvalid}, set: {/spec/eksaVersion: v0.20.0}, fires: false}
      - {name: workers are downgraded, set: {/spec/workerNodeGroupConfigurations/0/kubernetesVersion: "1.22"}, fires: true}
      - name: workers are left behind
        given: {/spec/workerNodeGroupConfigurations/0/kubernetesVersion: "1.21"}
        set: {/spec/kubernetesVersion: "1.24"}
        fires: true
        message: not 0 to 2
      - name: workers are unpinned during an upgrade
        given: {/spec/workerNodeGroupConfigurations/0/kubernetesVersion: "1.23"}
        set: {/spec/kubernetesVersion: "1.24", /spec/workerNodeGroupConfigurations/0/kubernetesVersion: null}
        fires: true
        message: lost their own
      - name: scaled while upgrading
        set: {/spec/kubernetesVersion: "1.24", /spec/workerNodeGroupConfigurations/0/count: 3}
        fires: true
        message: scaled
