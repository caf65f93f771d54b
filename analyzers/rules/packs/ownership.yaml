pack: ownership
description: Writes by people that pass for a controller's, or that a controller will undo.
params:
  gitOpsManagers: [kustomize-controller, helm-controller, "argocd*", flux, fleetagent, "configsync.gke.io*"]
  # RESOURCE.GROUP followed by a JSON Pointer; * stands for anything.
  fieldsForPeople:
    - complianceremediations.compliance.openshift.io/spec/apply
    - complianceremediations.compliance.openshift.io/spec/outdated*
    - nodes/spec/unschedulable
    - "*/spec/paused"
    - "*/spec/suspend"
    - "*/metadata/annotations/*paused"
    - "*/metadata/annotations/kubectl.kubernetes.io~1*"
    - "*/metadata/annotations/deployment.kubernetes.io~1revision"
    - "*/metadata/annotations/reconcile.fluxcd.io~1*"
    - "*/metadata/annotations/argocd.argoproj.io~1refresh"

variables:
  - name: resource
    expression: "request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group)"
  - name: owners
    expression: oldObject.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false))
  - name: setByController
    parameters: [setter]
    expression: >-
      setter != null && (setter.origin == 'controller' || matchesAny(setter.manager, params.gitOpsManagers))
  - name: setterName
    parameters: [setter]
    expression: "setter.actor == null ? setter.manager : setter.actor.name"
  - name: ownedSpec
    parameters: [path]
    expression: (path + '/').startsWith('/spec/') && size(variables.owners) > 0

fixtures:
  deployment:
    metadata: {name: web, namespace: shop, labels: {app: web}}
    spec: {replicas: 2}

rules:
  - id: borrowed-identity
    severity: high
    description: A person writes as a controller, node or service account, by impersonation, a minted token or a shell.
    advice: >-
      Ask why they did not use their own identity. If they should not be able to, take away impersonate,
      serviceaccounts/token or pods/exec, whichever the evidence names.
    attack: [T1078, T1550.001]
    controls: [nist:AC-6(9), pci:8.6.1, soc2:CC6.1]
    match: {resources: ["*/*"], operations: [create, update, delete], origins: [manual]}
    when: actor.borrowed
    variables:
      - name: means
        expression: >-
          {'impersonation': 'by impersonation', 'token': 'with a token that they minted',
           'shell': 'from a shell in its pod', 'proxy': 'through a proxy'}[?actor.via].orValue('with its credential')
    message: >-
      {{ actor.as == '' ? 'Someone using ' + actor.client : actor.name }} wrote as
      {{ actor.as == '' ? actor.name : actor.as }} {{ variables.means }}
    testDefaults: {resource: deployments.apps, object: deployment, set: {/spec/replicas: 3}}
    tests:
      - name: impersonating a service account
        actor: {as: "system:serviceaccount:flux-system:flux", via: impersonation, borrowed: true}
        fires: true
        message: alice wrote as system:serviceaccount:flux-system:flux
      - {name: kubectl on a node's certificate, actor: {name: "system:node:a", borrowed: true}, fires: true}
      - {name: impersonating another person, actor: {as: bob, via: impersonation}, fires: false}
      - {name: a controller impersonating its tenant, origin: controller, actor: {as: tenant}, fires: false}

  - id: controller-owned-edit
    severity: medium
    description: >-
      A person changes the spec of an object that a controller owns, or a field that a controller or GitOps tool
      last set. The change is likely to be undone.
    advice: Make the change where the controller reads it, in the owning object or in Git.
    controls: [nist:CM-3, pci:6.5.1, soc2:CC8.1]
    match: {resources: ["*", "*/status"], operations: [update], origins: [manual]}
    each: changes
    when: >-
      !matchesAny(variables.resource + item.path, params.fieldsForPeople) &&
      (ownedSpec(item.path) || setByController(lastSetBy(item.path)))
    path: "{{ item.path }}"
    message: >-
      {{ item.path }} went from {{ item.?old.orValue(null) }} to {{ item.?new.orValue(null) }}, but
      {{ ownedSpec(item.path) ? variables.owners[0].kind + '/' + variables.owners[0].name + ' controls this object'
      : setterName(lastSetBy(item.path)) + ' manages it' }}
    testDefaults: {resource: deployments.apps, object: deployment, set: {/spec/replicas: 5}}
    tests:
      - name: a field that a controller set
        lastSetBy: {/spec/replicas: {actor: flux, origin: controller}}
        fires: /spec/replicas
        message: from 2 to 5, but flux manages it
      - {name: a GitOps tool known only by its manager, lastSetBy: {/spec/replicas: {manager: argocd-controller}}, fires: true}
      - name: the spec of an owned object
        given: {/metadata/ownerReferences: [{kind: Kibana, name: logs, controller: true}]}
        fires: true
        message: Kibana/logs controls
      - name: a label on an owned object
        given: {/metadata/ownerReferences: [{kind: Kibana, name: logs, controller: true}]}
        set: {/metadata/labels/debug: "1"}
        fires: false
      - {name: an owner that is no controller, given: {/metadata/ownerReferences: [{kind: A, name: b}]}, fires: false}
      - {name: a field that a person set, lastSetBy: {/spec/replicas: {actor: bob, origin: manual}}, fires: false}
      - name: a field meant for people
        resource: complianceremediations.compliance.openshift.io
        given: {/spec/apply: false}
        set: {/spec/apply: true}
        lastSetBy: {/spec/apply: {actor: aggregator, origin: controller}}
        fires: false
      - {name: a pipeline, origin: automation, lastSetBy: {/spec/replicas: {actor: flux, origin: controller}}, fires: false}
      - name: a person who claims to be a tool
        origin: automation
        claimsAutomation: true
        lastSetBy: {/spec/replicas: {actor: flux, origin: controller}}
        fires: true
        severity: low
