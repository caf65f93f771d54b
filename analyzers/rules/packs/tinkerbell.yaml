pack: tinkerbell
description: Bare-metal Hardware that Cluster API's Tinkerbell provider (CAPT) has provisioned.
params:
  providers: [system:serviceaccount:capt-system:capt-controller-manager]
  workflowControllers:
    - system:serviceaccount:tink-system:tink-controller-manager
    - system:serviceaccount:eksa-system:tink-controller-manager
    - system:serviceaccount:eksa-system:tink-controller

variables:
  - name: deleted
    expression: object == null
  - name: owner
    expression: oldObject.metadata.?labels[?'v1alpha1.tinkerbell.org/ownerName'].orValue('')
  - name: inUse
    expression: oldObject.?spec.?metadata.?state.orValue('') == 'in_use'
  - name: annotated
    expression: oldObject.metadata.?annotations[?'v1alpha1.tinkerbell.org/provisioned'].orValue('') == 'true'
  - name: claimed
    expression: variables.owner != '' || variables.inUse || variables.annotated
  # Whether each interface may boot from the network.
  - name: pxe
    expression: object.?spec.?interfaces.orValue([]).map(i, bool(i.?netboot.?allowPXE.orValue(false)))
  - name: oldPxe
    expression: oldObject.?spec.?interfaces.orValue([]).map(i, bool(i.?netboot.?allowPXE.orValue(false)))
  # What `clusterctl move` does to the source is graded down, and nothing else that claims to be clusterctl.
  - name: ifMoved
    expression: "actor != null && actor.client == 'clusterctl' ? 'low' : ''"

fixtures:
  inUse:
    metadata:
      name: node-1
      namespace: eksa-system
      labels: {v1alpha1.tinkerbell.org/ownerName: machine-1, v1alpha1.tinkerbell.org/ownerNamespace: eksa-system}
      annotations: {v1alpha1.tinkerbell.org/provisioned: "true"}
      finalizers: [tinkerbellmachine.infrastructure.cluster.x-k8s.io]
    spec:
      interfaces: [{netboot: {allowPXE: false}}]
      metadata: {state: in_use, instance: {state: provisioned}}
  spare:
    metadata: {name: node-2, namespace: eksa-system}
    spec: {interfaces: [{netboot: {allowPXE: false}}], metadata: {state: provisioning}}

rules:
  - id: tinkerbell-hardware-in-use
    severity: critical
    description: >-
      Anyone but CAPT breaks the provisioned marker of Hardware, strips its ownership or deletes it.
      CAPT then powers the machine off and provisions it again.
    advice: >-
      Put the old value back before CAPT reconciles, and check that the node is up.
      Release Hardware by scaling its cluster down, and leave in-use Hardware out of generated manifests.
    controls: [nist:CM-3, soc2:CC8.1]
    guards: true
    match: {resources: [hardware.tinkerbell.org], operations: [update, delete]}
    allow: params.providers
    when: variables.claimed
    checks:
      - when: variables.deleted
        severityExpression: variables.ifMoved
        message: "Hardware in use{{ variables.owner == '' ? '' : ' by ' + variables.owner }} was deleted"
      - when: "!variables.deleted && variables.inUse && object.?spec.?metadata.?state.orValue('') != 'in_use'"
        path: /spec/metadata/state
        message: spec.metadata.state went from in_use to {{ object.?spec.?metadata.?state.orValue('(unset)') }}
      - when: >-
          !variables.deleted && oldObject.?spec.?metadata.?instance.?state.orValue('') == 'provisioned' &&
          object.?spec.?metadata.?instance.?state.orValue('') != 'provisioned'
        path: /spec/metadata/instance/state
        message: >-
          spec.metadata.instance.state went from provisioned to
          {{ object.?spec.?metadata.?instance.?state.orValue('(unset)') }}
      - when: >-
          !variables.deleted && variables.annotated &&
          object.metadata.?annotations[?'v1alpha1.tinkerbell.org/provisioned'].orValue('') != 'true'
        severityExpression: variables.ifMoved
        path: /metadata/annotations/v1alpha1.tinkerbell.org~1provisioned
        message: >-
          The annotation v1alpha1.tinkerbell.org/provisioned went from true to
          {{ object.metadata.?annotations[?'v1alpha1.tinkerbell.org/provisioned'].orValue('(unset)') }}
      - allow: params.workflowControllers
        when: >-
          !variables.deleted && false in variables.oldPxe &&
          size(variables.pxe.filter(on, on)) > size(variables.oldPxe.filter(on, on))
        path: >-
          /spec/interfaces/{{ variables.pxe.transformList(i, on, on && !variables.oldPxe[?i].orValue(false), i)[0]
          }}/netboot/allowPXE
        message: allowPXE went from false to true, so the machine will boot into provisioning
      - each: "['ownerName', 'ownerNamespace']"
        when: >-
          !variables.deleted && ('v1alpha1.tinkerbell.org/' + item) in oldObject.metadata.?labels.orValue({}) &&
          object.metadata.?labels[?'v1alpha1.tinkerbell.org/' + item].orValue('') !=
          oldObject.metadata.labels['v1alpha1.tinkerbell.org/' + item]
        path: /metadata/labels/v1alpha1.tinkerbell.org~1{{ item }}
        message: >-
          The label v1alpha1.tinkerbell.org/{{ item }} went from
          {{ oldObject.metadata.labels['v1alpha1.tinkerbell.org/' + item] }} to
          {{ object.metadata.?labels[?'v1alpha1.tinkerbell.org/' + item].orValue('(unset)') }}
      - each: >-
          ['tinkerbellmachine.infrastructure.cluster.x-k8s.io', 'infrastructure.cluster.x-k8s.io/tinkerbellmachine']
        when: >-
          !variables.deleted && item in oldObject.metadata.?finalizers.orValue([]) &&
          !(item in object.metadata.?finalizers.orValue([]))
        severityExpression: variables.ifMoved
        path: /metadata/finalizers
        message: CAPT's finalizer {{ item }} was removed
    testDefaults: {object: inUse}
    tests:
      - {name: state is reset, set: {/spec/metadata/state: provisioning}, fires: /spec/metadata/state, severity: critical}
      - {name: state is removed, set: {/spec/metadata/state: null}, fires: true, message: to (unset)}
      - {name: instance state is cleared, set: {/spec/metadata/instance: null}, fires: /spec/metadata/instance/state}
      - {name: the annotation goes, set: {/metadata/annotations: null}, fires: true}
      - name: allowPXE comes back on
        set: {/spec/interfaces/0/netboot/allowPXE: true}
        fires: /spec/interfaces/0/netboot/allowPXE
      - name: a second interface on Hardware that never had that marker
        given: {/spec/interfaces/0/netboot/allowPXE: true}
        set: {/spec/interfaces/1/netboot/allowPXE: true}
        fires: false
      - name: Tink toggles allowPXE
        origin: controller
        actor: system:serviceaccount:tink-system:tink-controller-manager
        set: {/spec/interfaces/0/netboot/allowPXE: true}
        fires: false
      - name: Tink may do no more than that
        origin: controller
        actor: system:serviceaccount:tink-system:tink-controller-manager
        set: {/spec/metadata/state: provisioning}
        fires: true
      - name: the owner changes
        set: {/metadata/labels/v1alpha1.tinkerbell.org~1ownerName: other}
        fires: /metadata/labels/v1alpha1.tinkerbell.org~1ownerName
      - {name: the finalizer goes, set: {/metadata/finalizers: []}, fires: /metadata/finalizers}
      - {name: deleted, operation: delete, fires: true, message: in use by machine-1}
      - {name: clusterctl move, operation: delete, origin: automation, actor: {client: clusterctl}, fires: true, severity: low}
      - name: a reset is no part of a move
        origin: automation
        claimsAutomation: true
        actor: {client: clusterctl}
        set: {/spec/metadata/state: provisioning}
        fires: true
        severity: critical
      - name: CAPT releases it
        origin: controller
        actor: system:serviceaccount:capt-system:capt-controller-manager
        set: {/spec/metadata: null, /metadata/labels: null}
        fires: false
      - name: CAPT's token in a pipeline's kubectl
        origin: automation
        actor: system:serviceaccount:capt-system:capt-controller-manager
        set: {/spec/metadata: null}
        fires: true
      - {name: a write that the log missed, origin: unknown, set: {/metadata/annotations: null}, fires: true}
      - {name: admission denies it, outcome: denied, set: {/spec/metadata/state: x}, fires: true}
      - name: RBAC refuses it
        outcome: denied
        event: {annotations: {authorization.k8s.io/decision: forbid}}
        set: {/spec/metadata/state: x}
        fires: false
      - {name: a dry run, outcome: dry-run, set: {/spec/metadata/state: x}, fires: false}
      - {name: a harmless label, set: {/metadata/labels/rack: r12}, fires: false}
      - {name: spare Hardware is edited, object: spare, set: {/spec/interfaces/0/netboot/allowPXE: true}, fires: false}
      - {name: spare Hardware is deleted, object: spare, operation: delete, fires: false}
      - {name: no old state, set: {/spec/metadata/state: x}, unknown: [oldObject], fires: false, notEvaluated: true}
