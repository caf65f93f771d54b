pack: compliance-operator
description: Remediations of OpenShift's compliance operator, and the objects that it applies.
params:
  operators: [system:serviceaccount:openshift-compliance:compliance-operator]

variables:
  - name: pools
    expression: lookupAll('machineconfigpools.machineconfiguration.openshift.io', '')
  - name: scanName
    expression: object.metadata.?labels[?'compliance.openshift.io/scan-name'].orValue('')
  - name: scanObject
    expression: lookup('compliancescans.compliance.openshift.io', request.namespace, variables.scanName)
  # The scan's spec, from the scan itself or else from its suite; null if neither was seen.
  - name: scan
    expression: >-
      variables.scanObject != null ? variables.scanObject.spec :
      lookupAll('compliancesuites.compliance.openshift.io', request.namespace)
        .map(suite, suite.?spec.?scans.orValue([]).filter(s, s.?name.orValue('') == variables.scanName))
        .filter(found, size(found) > 0)[?0][?0].orValue(null)
  - name: payload
    expression: object.?spec.?outdated.?object.or(object.?spec.?current.?object).?kind.orValue('')
  - name: poolsCanBeChecked
    expression: size(variables.pools) > 0 && variables.scan != null
  - name: noPool
    expression: >-
      variables.scan.?scanType.orValue('').lowerAscii() != 'platform' &&
      !variables.pools.exists(pool, has(variables.scan.nodeSelector) &&
        pool.?spec.?nodeSelector.?matchLabels.orValue(null) == variables.scan.nodeSelector)
  - name: inPoolError
    parameters: [remediation]
    expression: >-
      remediation.?status.?applicationState.orValue('') == 'Error' &&
      remediation.?status.?errorMessage.orValue('').lowerAscii().contains('machineconfigpool')
  - name: onNodes
    expression: request.resource.group == 'machineconfiguration.openshift.io'
  - name: createdByOperator
    expression: "'compliance.openshift.io/remediation' in oldObject.metadata.?annotations.orValue({})"
  - name: setByOperator
    parameters: [setter]
    expression: >-
      setter != null &&
      (setter.actor == null ? setter.manager == 'compliance-operator' : matchesAny(setter.actor.name, params.operators))

fixtures:
  remediation:
    metadata: {name: idle, namespace: openshift-compliance, labels: {compliance.openshift.io/scan-name: cis}}
    spec: {apply: false, current: {object: {kind: KubeletConfig}}}
  workerScan:
    metadata: {name: cis, namespace: openshift-compliance}
    spec: {scanType: Node, nodeSelector: {node-role.kubernetes.io/worker: ""}}
  narrowScan:
    metadata: {name: cis, namespace: openshift-compliance}
    spec: {scanType: Node, nodeSelector: {node-role.kubernetes.io/worker: "", zone: a}}
  workers:
    metadata: {name: worker, labels: {pools.operator.machineconfiguration.openshift.io/worker: "", managed: "true"}}
    spec: {nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}}
  masters:
    metadata: {name: master, labels: {pools.operator.machineconfiguration.openshift.io/master: "", managed: "true"}}
    spec: {nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}}
  kubeletConfig:
    metadata: {name: kubelet, annotations: {compliance.openshift.io/remediation: ""}}
    spec:
      kubeletConfig: {streamingConnectionIdleTimeout: 5m}
      machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}

defaults:
  guards: true
  controls: [nist:CM-3, soc2:CC7.1]

rules:
  - id: compliance-remediation-no-pool
    severity: high
    description: >-
      A KubeletConfig or MachineConfig remediation is created or set to apply, and its scan's nodeSelector equals
      no MachineConfigPool's labels. It can never be applied.
    advice: Give the scan the very nodeSelector of a pool, or create a pool for those nodes, then scan again.
    provisional: true
    match:
      - resources: [complianceremediations.compliance.openshift.io]
      - resources: [complianceremediations.compliance.openshift.io/status]
        origins: [controller]
        outcomes: [applied]
    checks:
      - when: >-
          request.subResource == '' && variables.payload in ['KubeletConfig', 'MachineConfig'] &&
          (request.operation == 'CREATE' ||
            object.spec.?apply.orValue(false) && !oldObject.?spec.?apply.orValue(false)) &&
          (variables.poolsCanBeChecked ? variables.noPool : notEvaluated('the log does not show the scan and the pools'))
        path: /metadata/labels/compliance.openshift.io~1scan-name
        message: >-
          The nodeSelector of scan {{ variables.scanName }}, {{ variables.scan.?nodeSelector.orValue(null) }},
          equals that of no pool ({{ variables.pools.map(p, p.metadata.name).join(', ') }}),
          so this {{ variables.payload }} cannot be applied
      # The operator's own word, unless the check above has said the same already.
      - when: >-
          request.subResource == 'status' && inPoolError(object) &&
          !(known.oldObject && (inPoolError(oldObject) || variables.poolsCanBeChecked && variables.noPool))
        path: /status/applicationState
        message: "The operator found no pool for scan {{ variables.scanName }}: {{ object.status.errorMessage }}"
    testDefaults:
      object: remediation
      others:
        compliancescans.compliance.openshift.io: [workerScan]
        machineconfigpools.machineconfiguration.openshift.io: [masters]
    tests:
      - {name: created with no pool, origin: controller, fires: true, message: no pool (master)}
      - {name: set to apply, set: {/spec/apply: true}, fires: true}
      - {name: any other edit, set: {/metadata/labels/a: b}, fires: false}
      - {name: another kind of payload, given: {/spec/current/object/kind: ConfigMap}, fires: false}
      - name: the outdated payload counts first
        given: {/spec/current/object/kind: ConfigMap, /spec/outdated/object/kind: MachineConfig}
        fires: true
      - name: a pool matches
        others:
          compliancescans.compliance.openshift.io: [workerScan]
          machineconfigpools.machineconfiguration.openshift.io: [masters, workers]
        fires: false
      - name: a subset is not enough
        others:
          compliancescans.compliance.openshift.io: [narrowScan]
          machineconfigpools.machineconfiguration.openshift.io: [workers]
        fires: true
      - name: the scan is known only from its suite
        others:
          compliancesuites.compliance.openshift.io:
            - {metadata: {namespace: openshift-compliance}, spec: {scans: [{name: cis, nodeSelector: {edge: ""}}]}}
          machineconfigpools.machineconfiguration.openshift.io: [workers]
        fires: true
      - name: a platform scan
        others:
          compliancescans.compliance.openshift.io:
            - {metadata: {name: cis, namespace: openshift-compliance}, spec: {scanType: Platform}}
          machineconfigpools.machineconfiguration.openshift.io: [workers]
        fires: false
      - {name: no pool was ever seen, others: {}, fires: false, notEvaluated: true}
      - name: the operator reports it
        resource: complianceremediations.compliance.openshift.io/status
        origin: controller
        others: {}
        set: {/status: {applicationState: Error, errorMessage: "not applying remediation that doesn't have a matching MachineconfigPool"}}
        fires: /status/applicationState
      - name: the operator repeats what was reported
        resource: complianceremediations.compliance.openshift.io/status
        origin: controller
        set: {/status: {applicationState: Error, errorMessage: no MachineconfigPool}}
        fires: false
      - name: a message that outlived its error
        resource: complianceremediations.compliance.openshift.io/status
        origin: controller
        others: {}
        set: {/status: {applicationState: Applied, errorMessage: no MachineconfigPool}}
        fires: false

  - id: compliance-remediation-tampered
    severity: high
    description: Anyone but the compliance operator changes the spec of, or deletes, an object that it applied.
    advice: >-
      The nodes no longer comply although the remediation still reads Applied. Restore the object, or set the
      remediation's spec.apply to false so that the record is true.
    attack: [T1562.001]
    match:
      - resources: [kubeletconfigs.machineconfiguration.openshift.io, machineconfigs.machineconfiguration.openshift.io]
        operations: [update, delete]
      - {resources: ["*"], exceptResources: ["*.compliance.openshift.io"], operations: [update, delete], origins: [manual, automation]}
    allow: params.operators
    # A remediation can apply any kind, but only node configuration is worth a "not evaluated".
    when: variables.onNodes || known.oldObject && variables.createdByOperator
    checks:
      - when: >-
          request.operation == 'DELETE' && (variables.createdByOperator ||
          request.resource.resource == 'kubeletconfigs' &&
          fieldsAt(oldObject, '/spec/kubeletConfig/*').exists(field, setByOperator(lastSetBy(field.path))))
        message: An object that holds a compliance remediation was deleted
      - each: "request.operation == 'DELETE' ? [] : changes"
        when: >-
          !item.path.matches('^/(metadata|status)(/|$)') && (variables.createdByOperator ||
          request.resource.resource != 'machineconfigpools' && setByOperator(lastSetBy(item.path)))
        path: "{{ item.path }}"
        message: >-
          {{ item.path }} went from {{ item.?old.orValue(null) }} to {{ item.?new.orValue(null) }}
          in an object that holds a compliance remediation
    testDefaults: {object: kubeletConfig, set: {/spec/kubeletConfig/streamingConnectionIdleTimeout: 0s}}
    tests:
      - {name: the setting is undone, fires: /spec/kubeletConfig/streamingConnectionIdleTimeout, message: from 5m to 0s}
      - {name: deleted, operation: delete, fires: true}
      - {name: another controller undoes it, origin: controller, actor: argocd, fires: true}
      - {name: an object of another kind, resource: apiservers.config.openshift.io, fires: true}
      - name: the operator's field in a user's object
        given: {/metadata/annotations: null}
        lastSetBy:
          /spec/kubeletConfig/streamingConnectionIdleTimeout: {actor: "system:serviceaccount:openshift-compliance:compliance-operator"}
        fires: true
      - name: a user's object with the operator's field is deleted
        operation: delete
        given: {/metadata/annotations: null}
        lastSetBy: {/spec/kubeletConfig/streamingConnectionIdleTimeout: {manager: compliance-operator}}
        fires: true
      - {name: a user's own object, given: {/metadata/annotations: null}, fires: false}
      - {name: a label, set: {/metadata/labels/a: b}, fires: false}
      - name: the operator un-applies it
        operation: delete
        origin: controller
        actor: system:serviceaccount:openshift-compliance:compliance-operator
        fires: false

  - id: compliance-remediation-wide-pool
    severity: medium
    description: >-
      The operator patches a KubeletConfig that selects several pools. A scan covers one, so nodes that were never
      scanned are reconfigured and rebooted too.
    advice: Split the KubeletConfig into one for each pool.
    match:
      resources: [kubeletconfigs.machineconfiguration.openshift.io]
      operations: [update]
      origins: [controller]
    variables:
      - name: selector
        expression: object.?spec.?machineConfigPoolSelector.orValue({})
      # The machine config operator reads an empty selector as selecting nothing.
      - name: selected
        expression: >-
          variables.selector.all(key, size(variables.selector[key]) == 0) ? [] :
          variables.pools.filter(p, selects(variables.selector, p.metadata.?labels.orValue({}))).map(p, p.metadata.name)
    when: >-
      matchesAny(actor.name, params.operators) && (!known.oldObject || oldObject.?spec != object.?spec) &&
      (size(variables.pools) > 0 ? size(variables.selected) > 1 : notEvaluated('the log does not show the pools'))
    path: /spec/machineConfigPoolSelector
    message: A remediation for one pool went into a KubeletConfig that selects {{ variables.selected.join(', ') }}
    testDefaults:
      object: kubeletConfig
      origin: controller
      actor: system:serviceaccount:openshift-compliance:compliance-operator
      set: {/spec/kubeletConfig/makeIPTablesUtilChains: true}
      others: {machineconfigpools.machineconfiguration.openshift.io: [masters, workers]}
    tests:
      - name: a label that both pools have
        given: {/spec/machineConfigPoolSelector: {matchLabels: {managed: "true"}}}
        fires: true
        message: selects master, worker
      - name: an expression
        given: {/spec/machineConfigPoolSelector: {matchExpressions: [{key: managed, operator: Exists}]}}
        fires: true
      - {name: one pool, fires: false}
      - {name: an empty selector, given: {/spec/machineConfigPoolSelector: {}}, fires: false}
      - {name: another controller, actor: argocd, given: {/spec/machineConfigPoolSelector/matchLabels: {managed: "true"}}, fires: false}
