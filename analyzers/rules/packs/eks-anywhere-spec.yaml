pack: eks-anywhere-spec
description: >-
  What the EKS Anywhere Cluster webhook asks of a spec on its own. With spec.eksaVersion it is today's validation,
  and otherwise that of v0.11.

variables:
  - {name: spec, expression: "object.?spec.orValue({})"}
  - {name: today, expression: has(variables.spec.eksaVersion)}
  - {name: provider, expression: "variables.spec.?datacenterRef.?kind.orValue('')"}
  - {name: groups, expression: "variables.spec.?workerNodeGroupConfigurations.orValue([])"}
  - name: selfManaged
    expression: variables.spec.?managementCluster.?name.orValue('') in ['', object.metadata.?name.orValue('')]
  - {name: plane, expression: "variables.spec.?controlPlaneConfiguration.orValue({})"}
  - {name: network, expression: "variables.spec.?clusterNetwork.orValue({})"}
  - {name: podBlocks, expression: "variables.network.?pods.?cidrBlocks.orValue([])"}
  - {name: podMask, expression: "int(variables.podBlocks[0].split('/')[1])"}
  - {name: nodeMask, expression: "variables.network.?nodes.?cidrMaskSize.orValue(24)"}
  - {name: cilium, expression: "variables.network.?cniConfig.?cilium.orValue({})"}
  - {name: workers, expression: "fieldsAt(object, '/spec/workerNodeGroupConfigurations/*')"}
  - name: pools
    expression: fieldsAt(object, '/spec/controlPlaneConfiguration') + variables.workers
  - name: groupNames
    expression: "variables.groups.transformList(i, g, g.?name.orValue('') == '' && i == 0 ? 'md-0' : g.?name.orValue(''))"
  - name: plugins
    expression: >-
      has(variables.network.cniConfig) ? ['cilium', 'kindnetd'].filter(cni, cni in variables.network.cniConfig) :
      ['cilium', 'cilium-enterprise', 'kindnetd'].filter(cni, cni == variables.network.?cni.orValue(''))
  - name: isPort
    parameters: [text]
    expression: text.matches('^[+]?0*[1-9][0-9]{0,4}$') && int(text) <= 65535
  # Unlike isCIDR(), Go's ParseCIDR takes host bits.
  - name: isBlock
    parameters: [text]
    expression: >-
      text.matches('^[^/]+/[0-9]{1,3}$') && isIP(text.split('/')[0]) &&
      int(text.split('/')[1]) <= (text.contains(':') ? 128 : 32)
  - name: isProxy
    parameters: [text]
    expression: >-
      [!text.startsWith('http') ? text : isURL(text) ? url(text).getHost() : ''].all(host,
        host.matches(r'^(\[[0-9a-fA-F:.]+\]|[-_.a-zA-Z0-9]+):[^:]+$') && isPort(host.find('[^:]+$')))

fixtures:
  reported:
    metadata: &metadata {name: apps}
    spec: &spec
      managementCluster: {name: mgmt}
      datacenterRef: {kind: TinkerbellDatacenterConfig}
      controlPlaneConfiguration: {count: 3, endpoint: {host: 192.0.2.10}, machineGroupRef: {name: cp}}
      workerNodeGroupConfigurations: [{name: md-0, count: 2, machineGroupRef: {name: workers}}]
      clusterNetwork: {cniConfig: {cilium: {}}, pods: {cidrBlocks: [192.168.0.0/16]}, services: {cidrBlocks: [10.96.0.0/12]}}
      proxyConfiguration: {httpProxy: "192.0.2.1:3128", httpsProxy: "https://proxy.example.com:3128"}
  modern:
    metadata: *metadata
    spec: {<<: *spec, eksaVersion: v0.21.0}

rules:
  - id: eksa-invalid-spec
    severity: medium
    description: The spec fails the webhook's Validate(), paused or not.
    advice: Correct the field. The webhook refuses every update to this Cluster until then.
    controls: [nist:CM-3, soc2:CC8.1]
    guards: true
    ratchet: true
    match:
      - {resources: [clusters.anywhere.eks.amazonaws.com]}
      - {resources: [clusters.anywhere.eks.amazonaws.com/status], outcomes: [applied]}
    checks:
      - when: >-
          !object.metadata.?name.orValue('generated').matches('^[a-zA-Z][a-zA-Z0-9-]+$') ||
          size(object.metadata.?name.orValue('')) > (variables.today ? 35 : 80)
        path: /metadata/name
        message: "The name must be a letter, then letters, digits and dashes, {{ variables.today ? 35 : 80 }} at most"
      - when: >-
          variables.plane.?count.orValue(0) <= 0 ||
          !has(variables.spec.externalEtcdConfiguration) && variables.plane.count % 2 == 0
        path: /spec/controlPlaneConfiguration/count
        message: >-
          The control plane count is {{ variables.plane.?count.orValue(0) }}; it must be positive, and odd unless etcd
          is external
      - each: fieldsAt(object, '/spec/externalEtcdConfiguration')
        when: item.value.?count.orValue(0) <= 0 || item.value.count % 2 == 0
        path: "{{ item.path }}/count"
        message: The etcd count is {{ item.value.?count.orValue(0) }}; it must be positive and odd
      - when: >-
          size(variables.groups) == 0 && !(variables.today && variables.provider == 'TinkerbellDatacenterConfig' &&
          size(variables.plane.?taints.orValue([])) == 0 && variables.spec.?kubernetesVersion.orValue('') > '1.21')
        path: /spec/workerNodeGroupConfigurations
        message: There is no worker node group
      - each: variables.groupNames.transformList(i, name, i)
        when: variables.groupNames[item] == '' || variables.groupNames.indexOf(variables.groupNames[item]) != item
        path: /spec/workerNodeGroupConfigurations/{{ item }}/name
        message: The worker group name '{{ variables.groupNames[item] }}' is empty or used twice
      - each: variables.workers
        when: "variables.today ? item.value.?count.orValue(1) < 0 : item.value.?count.orValue(0) <= 0"
        path: "{{ item.path }}/count"
        message: "The worker count is {{ item.value.?count.orValue(0) }}; it must be {{ variables.today ? 0 : 1 }} or more"
      - when: >-
          size(variables.groups) > 0 && (!variables.today || variables.selfManaged) &&
          variables.groups.all(g, g.?taints.orValue([]).exists(t, t.?effect.orValue('') in ['NoSchedule', 'NoExecute']))
        identity: "true"
        path: /spec/workerNodeGroupConfigurations
        message: Every worker group has a NoSchedule or NoExecute taint
      - each: >-
          variables.pools.map(pool, pool.value.?labels.orValue({}).transformList(key, value,
            {'path': pointer(pool.path + '/labels', key), 'key': key, 'value': value})).flatten()
        when: format.qualifiedName().validate(item.key).hasValue() || format.labelValue().validate(item.value).hasValue()
        path: "{{ item.path }}"
        message: "{{ item.key }}={{ item.value }} is not a valid label"
      - each: "['pods', 'services']"
        when: "[variables.network[?item].?cidrBlocks.orValue([])].all(blocks, size(blocks) != 1 || !isBlock(blocks[0]))"
        path: /spec/clusterNetwork/{{ item }}/cidrBlocks
        message: "{{ item }} need exactly one valid CIDR block, not {{ variables.network[?item].?cidrBlocks.orValue([]) }}"
      - when: >-
          size(variables.podBlocks) == 1 && isBlock(variables.podBlocks[0]) &&
          (variables.today || variables.network.?nodes.?cidrMaskSize.hasValue()) &&
          (variables.nodeMask - variables.podMask < (variables.today ? 1 : 0) || variables.nodeMask - variables.podMask > 16)
        identity: "[variables.nodeMask, variables.podMask]"
        path: /spec/clusterNetwork/nodes/cidrMaskSize
        message: The node mask /{{ variables.nodeMask }} does not fit the pod block {{ variables.podBlocks[0] }}
      - when: >-
          size(variables.plugins) != 1 || has(variables.network.cniConfig) && variables.network.?cni.orValue('') != '' ||
          variables.today && variables.plugins == ['kindnetd'] && variables.provider != 'DockerDatacenterConfig'
        identity: variables.plugins
        path: /spec/clusterNetwork/cniConfig
        message: There must be exactly one supported CNI, named once; found {{ variables.plugins }}
      - when: >-
          !(variables.cilium.?policyEnforcementMode.orValue('') in
            (variables.cilium.?skipUpgrade.orValue(false) ? [''] : ['', 'default', 'always', 'never']))
        path: /spec/clusterNetwork/cniConfig/cilium/policyEnforcementMode
        message: "policyEnforcementMode is {{ variables.cilium.policyEnforcementMode }}; use default, always or never, and none with skipUpgrade"
      - each: "has(variables.spec.proxyConfiguration) ? ['httpProxy', 'httpsProxy'] : []"
        when: "!isProxy(variables.spec.proxyConfiguration[?item].orValue(''))"
        path: /spec/proxyConfiguration/{{ item }}
        message: "{{ item }} must give a host and a port"
      - each: fieldsAt(object, '/spec/registryMirrorConfiguration')
        when: item.value.?endpoint.orValue('') == ''
        path: "{{ item.path }}/endpoint"
        message: The registry mirror has no endpoint
      - each: fieldsAt(object, '/spec/registryMirrorConfiguration/port')
        when: item.value != '' && !isPort(item.value)
        path: "{{ item.path }}"
        message: The registry mirror's port {{ item.value }} is not a port
      - each: fieldsAt(object, '/spec/registryMirrorConfiguration/insecureSkipVerify')
        when: item.value && !variables.today && variables.provider != 'SnowDatacenterConfig'
        path: "{{ item.path }}"
        message: insecureSkipVerify is for the Snow provider only
      - each: fieldsAt(object, '/spec/identityProviderRefs/*')
        when: "!(item.value.?kind.orValue('') in ['OIDCConfig', 'AWSIamConfig']) || item.value.?name.orValue('') == ''"
        path: "{{ item.path }}"
        message: "{{ item.value }} must name an OIDCConfig or an AWSIamConfig"
      - each: fieldsAt(object, '/spec/gitOpsRef')
        when: "!(item.value.?kind.orValue('') in ['GitOpsConfig', 'FluxConfig']) || item.value.?name.orValue('') == ''"
        path: "{{ item.path }}"
        message: "{{ item.value }} must name a GitOpsConfig or a FluxConfig"
      - each: fieldsAt(object, '/spec/podIamConfig')
        when: item.value.?serviceAccountIssuer.orValue('') == ''
        path: "{{ item.path }}/serviceAccountIssuer"
        message: podIamConfig has no serviceAccountIssuer

      # Only today's webhook has the rest.
      - when: variables.today && variables.provider != 'DockerDatacenterConfig' && variables.plane.?endpoint.?host.orValue('') == ''
        path: /spec/controlPlaneConfiguration/endpoint/host
        message: The control plane has no endpoint
      - when: variables.today && variables.provider == 'TinkerbellDatacenterConfig' && has(variables.spec.externalEtcdConfiguration)
        identity: "true"
        path: /spec/externalEtcdConfiguration
        message: Tinkerbell clusters cannot have external etcd
      - each: variables.pools + fieldsAt(object, '/spec/externalEtcdConfiguration')
        when: variables.today && variables.provider != 'DockerDatacenterConfig' && !has(item.value.machineGroupRef)
        path: "{{ item.path }}/machineGroupRef"
        message: machineGroupRef is missing
      - each: variables.workers.filter(w, variables.today && has(w.value.autoscalingConfiguration))
        when: >-
          [item.value.autoscalingConfiguration].all(range, [range.?minCount.orValue(0)].all(least,
            least < 0 || item.value.?count.orValue(least) < least || item.value.?count.orValue(least) > range.?maxCount.orValue(0)))
        path: "{{ item.path }}/autoscalingConfiguration"
        message: "The worker count must lie within {{ item.value.autoscalingConfiguration }}, from 0 up"
      - each: variables.pools.filter(pool, variables.today && has(pool.value.upgradeRolloutStrategy))
        when: >-
          [item.value.upgradeRolloutStrategy].all(s, s.?type.orValue('') == 'InPlace'
            ? has(s.rollingUpdate) || !(variables.provider in ['TinkerbellDatacenterConfig', 'VSphereDatacenterConfig'])
            : s.?type.orValue('') != 'RollingUpdate' ||
              [[s.?rollingUpdate.?maxSurge.orValue(0), s.?rollingUpdate.?maxUnavailable.orValue(0)]].all(n,
                n.min() < 0 || (item.path == '/spec/controlPlaneConfiguration' ? n[0] > 1 : n.max() == 0)))
        path: "{{ item.path }}/upgradeRolloutStrategy"
        message: "The rollout strategy {{ item.value.upgradeRolloutStrategy }} is not supported"
      - each: variables.pools
        when: variables.today && item.value.?kubeletConfiguration.?providerID.hasValue()
        path: "{{ item.path }}/kubeletConfiguration/providerID"
        message: EKS Anywhere sets the kubelet's providerID itself
      - each: fieldsAt(object, '/spec/controlPlaneConfiguration/certSans/*')
        when: variables.today && !isIP(item.value) && !item.value.matches('[a-z0-9][.][a-z0-9][-a-z0-9]*[a-z0-9]')
        path: "{{ item.path }}"
        message: "{{ item.value }} is neither an address nor a domain name"
      - each: fieldsAt(object, '/spec/controlPlaneConfiguration/apiServerExtraArgs/*')
        when: >-
          variables.spec.?identityProviderRefs.orValue([]).exists(r, r.?kind.orValue('') == 'OIDCConfig') && variables.today &&
          item.path.matches('/oidc-(issuer-url|client-id|required-claim|(groups|username)-(claim|prefix))$')
        path: "{{ item.path }}"
        message: This flag comes from the OIDCConfig, and cannot be set as well
      - when: >-
          variables.today && variables.cilium.?routingMode.orValue('') == 'direct' &&
          variables.cilium.?ipv4NativeRoutingCIDR.orValue('') == ''
        path: /spec/clusterNetwork/cniConfig/cilium/routingMode
        message: Direct routing needs ipv4NativeRoutingCIDR
      - when: >-
          variables.today && variables.provider == 'SnowDatacenterConfig' && variables.plane.?endpoint.?host.hasValue() &&
          (!isIP(variables.plane.endpoint.host) || fieldsAt(variables.network, '/*/cidrBlocks/0').exists(block,
            isCIDR(block.value) && cidr(block.value).containsIP(variables.plane.endpoint.host)))
        path: /spec/controlPlaneConfiguration/endpoint/host
        message: On Snow the endpoint must be an address outside the pod and service blocks
      - each: fieldsAt(object, '/spec/registryMirrorConfiguration/ociNamespaces/*')
        when: variables.today && item.value.?registry.orValue('') == ''
        path: "{{ item.path }}"
        message: This OCI namespace names no registry
      - each: fieldsAt(object, '/spec/packages/controller') + fieldsAt(object, '/spec/packages/cronjob')
        when: variables.today && !variables.selfManaged
        path: "{{ item.path }}"
        message: Only a management cluster runs this part of curated packages
      - each: fieldsAt(object, '/spec/eksaVersion')
        when: has(variables.spec.bundlesRef) || !item.value.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+].+)?$')
        path: "{{ item.path }}"
        message: eksaVersion is {{ item.value }}; it must be a semantic version, and bundlesRef must then be unset
      - each: fieldsAt(object, '/spec/etcdEncryption')
        when: >-
          variables.today && (!variables.provider.matches('^(CloudStack|VSphere|Nutanix)') || size(item.value) != 1 ||
          size(item.value[0].?resources.orValue([])) == 0 || size(item.value[0].?providers.orValue([])) != 1 ||
          item.value[0].providers[0].?kms.?name.orValue('') == '' ||
          !item.value[0].providers[0].kms.?socketListenAddress.orValue('').startsWith('unix:'))
        path: "{{ item.path }}"
        message: >-
          etcdEncryption needs CloudStack, vSphere or Nutanix, and one entry with resources and one named KMS on a
          unix socket
    testDefaults: {object: reported}
    tests:
      - {name: a valid cluster, fires: false}
      - {name: a valid cluster of today, object: modern, fires: false}
      - {name: the name, given: {/metadata/name: 1st}, fires: /metadata/name}
      - {name: an even control plane, set: {/spec/controlPlaneConfiguration/count: 2}, fires: /spec/controlPlaneConfiguration/count}
      - {name: which stays so, given: {/spec/controlPlaneConfiguration/count: 2}, set: {/spec/kubernetesVersion: "1.24"}, fires: false}
      - {name: with external etcd, given: {/spec/controlPlaneConfiguration/count: 2, /spec/externalEtcdConfiguration/count: 3}, fires: false}
      - {name: an even etcd, given: {/spec/externalEtcdConfiguration/count: 2}, fires: /spec/externalEtcdConfiguration/count}
      - {name: no workers, given: {/spec/workerNodeGroupConfigurations: null}, fires: /spec/workerNodeGroupConfigurations}
      - name: worker names and counts
        given: {/spec/workerNodeGroupConfigurations: [{count: 1}, {name: md-0, count: 1}, {count: 0}]}
        fires:
          - /spec/workerNodeGroupConfigurations/1/name
          - /spec/workerNodeGroupConfigurations/2/name
          - /spec/workerNodeGroupConfigurations/2/count
      - {name: today allows zero workers, object: modern, given: {/spec/workerNodeGroupConfigurations/0/count: 0}, fires: false}
      - {name: all tainted, given: {/spec/workerNodeGroupConfigurations/0/taints: [{effect: NoExecute}]}, fires: true, message: taint}
      - name: labels
        given: {/spec/controlPlaneConfiguration/labels: {a/b/c: d, ok: ""}, /spec/workerNodeGroupConfigurations/0/labels/a: b c}
        fires: [/spec/controlPlaneConfiguration/labels/a~1b~1c, /spec/workerNodeGroupConfigurations/0/labels/a]
      - name: CIDR blocks
        given: {/spec/clusterNetwork/pods/cidrBlocks: [10.0.0.0/8, 11.0.0.0/8], /spec/clusterNetwork/services/cidrBlocks: [10.0.0.0]}
        fires: [/spec/clusterNetwork/pods/cidrBlocks, /spec/clusterNetwork/services/cidrBlocks]
      - {name: the node mask, given: {/spec/clusterNetwork/nodes/cidrMaskSize: 12}, fires: /spec/clusterNetwork/nodes/cidrMaskSize}
      - {name: two CNIs, given: {/spec/clusterNetwork/cniConfig/kindnetd: {}}, fires: /spec/clusterNetwork/cniConfig}
      - {name: the older CNI field, given: {/spec/clusterNetwork/cniConfig: null, /spec/clusterNetwork/cni: cilium}, fires: false}
      - {name: the policy mode, given: {/spec/clusterNetwork/cniConfig/cilium/policyEnforcementMode: x}, fires: true}
      - name: proxies
        given: {/spec/proxyConfiguration: {httpProxy: "proxy:70000"}}
        fires: [/spec/proxyConfiguration/httpProxy, /spec/proxyConfiguration/httpsProxy]
      - name: the mirror
        given: {/spec/registryMirrorConfiguration: {port: "0", insecureSkipVerify: true}}
        fires:
          - /spec/registryMirrorConfiguration/endpoint
          - /spec/registryMirrorConfiguration/port
          - /spec/registryMirrorConfiguration/insecureSkipVerify
      - name: references
        given: {/spec/identityProviderRefs: [{kind: LDAP, name: a}], /spec/gitOpsRef: {kind: FluxConfig}, /spec/podIamConfig: {}}
        fires: [/spec/identityProviderRefs/0, /spec/gitOpsRef, /spec/podIamConfig/serviceAccountIssuer]
      - name: today's control plane
        object: modern
        given:
          /spec/identityProviderRefs: [{kind: OIDCConfig, name: a}]
          /spec/controlPlaneConfiguration:
            count: 3
            certSans: [api.example.com, 192.0.2.1, nonsense]
            apiServerExtraArgs: {oidc-client-id: x}
            kubeletConfiguration: {providerID: x}
            upgradeRolloutStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}
        fires:
          - /spec/controlPlaneConfiguration/endpoint/host
          - /spec/controlPlaneConfiguration/machineGroupRef
          - /spec/controlPlaneConfiguration/certSans/2
          - /spec/controlPlaneConfiguration/apiServerExtraArgs/oidc-client-id
          - /spec/controlPlaneConfiguration/kubeletConfiguration/providerID
          - /spec/controlPlaneConfiguration/upgradeRolloutStrategy
      - name: today's other clauses
        object: modern
        given:
          /spec/externalEtcdConfiguration: {count: 3, machineGroupRef: {name: etcd}}
          /spec/workerNodeGroupConfigurations/0/autoscalingConfiguration: {minCount: 3, maxCount: 5}
          /spec/clusterNetwork/cniConfig/cilium/routingMode: direct
          /spec/registryMirrorConfiguration: {endpoint: mirror, ociNamespaces: [{namespace: a}]}
          /spec/packages/controller: {}
          /spec/bundlesRef: {name: bundles-15}
          /spec/etcdEncryption: []
        fires:
          - /spec/externalEtcdConfiguration
          - /spec/workerNodeGroupConfigurations/0/autoscalingConfiguration
          - /spec/clusterNetwork/cniConfig/cilium/routingMode
          - /spec/registryMirrorConfiguration/ociNamespaces/0
          - /spec/packages/controller
          - /spec/eksaVersion
          - /spec/etcdEncryption
      - name: a Snow endpoint among the pods
        object: modern
        given: {/spec/datacenterRef/kind: SnowDatacenterConfig, /spec/controlPlaneConfiguration/endpoint/host: 192.168.0.1}
        fires: /spec/controlPlaneConfiguration/endpoint/host
