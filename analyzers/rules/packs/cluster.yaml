pack: cluster
description: Changes to what the cluster exposes, admits, resolves and records.
params:
  systemNamespaces: [kube-system, kube-public, kube-node-lease]
  # For unapproved-namespace and unknown-node, such as "team-*".
  approvedNamespaces: []
  knownNodes: []

variables:
  - name: done
    expression: "request.operation == 'CREATE' ? 'created' : request.operation == 'DELETE' ? 'deleted' : 'changed'"

fixtures:
  anything:
    metadata: {name: web, namespace: shop}

defaults:
  testDefaults: {object: anything}

rules:
  - id: node-port-service
    severity: low
    description: A Service becomes a NodePort, or claims external addresses.
    advice: It is reachable past the ingress and its controls. Use ClusterIP behind an Ingress or a load balancer.
    attack: [T1133]
    controls: [nist:CM-3, soc2:CC6.1]
    ratchet: true
    mentions: [NodePort, externalIPs]
    match: {resources: [services], controlPlane: false}
    checks:
      - when: object.?spec.?type.orValue('') == 'NodePort'
        path: /spec/type
        message: The Service is open on a port of every node
      - each: fieldsAt(object, '/spec/externalIPs/*')
        severity: medium
        path: "{{ item.path }}"
        message: The Service takes the cluster's traffic for {{ item.value }}
    tests:
      - {name: patched to NodePort, set: {/spec/type: NodePort}, fires: /spec/type}
      - {name: an external address, set: {/spec/externalIPs: [192.0.2.1]}, fires: true, severity: medium}
      - {name: a ClusterIP, given: {/spec/type: ClusterIP}, fires: false}

  - id: ingress-without-tls
    severity: low
    description: An Ingress is created without TLS, or loses it.
    advice: Add spec.tls, or disable this rule if TLS ends at a load balancer.
    attack: [T1040]
    controls: [soc2:CC6.1]
    ratchet: true
    match: {resources: [ingresses.networking.k8s.io], controlPlane: false}
    # cert-manager's challenges have to be plain HTTP.
    when: size(object.?spec.?tls.orValue([])) == 0 && !(origin == 'controller' && has(object.metadata.ownerReferences))
    path: /spec/tls
    message: The Ingress has no TLS
    tests:
      - {name: created so, fires: true}
      - {name: TLS is removed, given: {/spec/tls: [{secretName: a}]}, set: {/spec/tls: null}, fires: true}
      - {name: with TLS, given: {/spec/tls: [{secretName: a}]}, fires: false}

  - id: configmap-credential
    severity: medium
    description: A ConfigMap gains what looks like a password, a cloud key or a private key.
    advice: Move it to a Secret and replace it, since ConfigMaps are widely readable and logged in full.
    attack: [T1552.001]
    controls: [cis:5.1.2, soc2:CC6.1]
    ratchet: true
    match: {resources: [configmaps], origins: [manual, automation]}
    each: fieldsAt(object, '/data/*')
    when: >-
      item.path.matches('(?i)(passw(or)?d|passphrase|secret[-_]?(access[-_]?)?key|api[-_]?key|access[-_]?key[-_]?id|[-_/]token)$') &&
        item.value.matches(r'^[^\s$/{<]\S{5,}\s*$') ||
      item.value.matches(r'-----BEGIN [A-Z ]*PRIVATE KEY-----|\b(AKIA|ASIA)[0-9A-Z]{16}\b') ||
      item.value.matches(r'''(?i)(passw(or)?d|secret[-_]?access[-_]?key)["']?[ \t]*[:=][ \t]*["']?[^\s"'$/{<][^\s"']{5,}''')
    path: "{{ item.path }}"
    message: "{{ item.path }} looks like a credential"
    tests:
      - {name: by its key, set: {/data/DB_PASSWORD: hunter2-hunter2}, fires: /data/DB_PASSWORD}
      - {name: inside a file, set: {/data/app.ini: "user = app\npassword = hunter2-hunter2\n"}, fires: true}
      - {name: a reference to one, set: {/data/app.ini: "password = ${DB_PASSWORD}", /data/password: /run/secrets/db}, fires: false}

  - id: admission-control-changed
    severity: medium
    description: An admission webhook, admission policy or policy binding is created, changed or deleted.
    advice: Removing one switches a control off, and a mutating one can rewrite or read every object. Check the change.
    attack: [T1562.001, T1546]
    controls: [cis:5.1.12, nist:CM-3, pci:11.5.2, soc2:CC7.1]
    match: {resources: ["*.admissionregistration.k8s.io"], operations: [create, update, delete], controlPlane: false}
    # Operators renew their own CA bundles all the time.
    when: >-
      origin != 'controller' || request.operation != 'UPDATE' ||
      changes.exists(change, !change.path.matches('^/metadata/|/caBundle$'))
    severityExpression: "origin == 'manual' ? '' : 'low'"
    once: {by: "origin == 'controller' ? [actor.name, request.name, request.operation] : null", within: 1d}
    message: "{{ request.name }} ({{ request.resource.resource }}) was {{ variables.done }}"
    testDefaults: {resource: validatingwebhookconfigurations.admissionregistration.k8s.io, object: anything, given: {/webhooks: [{name: a}]}}
    tests:
      - {name: deleted, operation: delete, fires: true, severity: medium}
      - {name: a controller makes it fail open, origin: controller, set: {/webhooks/0/failurePolicy: Ignore}, fires: true, severity: low}
      - name: a controller renews its CA
        origin: controller
        given: {/webhooks: [{name: a, clientConfig: {caBundle: old}}]}
        set: {/webhooks/0/clientConfig/caBundle: new}
        fires: false

  - id: pod-security-weakened
    severity: medium
    description: A namespace's enforced Pod Security level is lowered or removed.
    advice: Restore the label, and give the one workload that needs more a namespace of its own.
    attack: [T1562.001]
    controls: [cis:5.2.1, nist:CM-3, soc2:CC7.1]
    match: {resources: [namespaces], operations: [update], controlPlane: false}
    variables:
      - name: level
        parameters: [of]
        expression: of.metadata.?labels[?'pod-security.kubernetes.io/enforce'].orValue('privileged')
      - {name: levels, expression: "['privileged', 'baseline', 'restricted']"}
    when: variables.levels.indexOf(level(object)) < variables.levels.indexOf(level(oldObject))
    path: /metadata/labels/pod-security.kubernetes.io~1enforce
    message: Pod Security went from {{ level(oldObject) }} to {{ level(object) }}
    testDefaults: {object: anything, given: {/metadata/labels/pod-security.kubernetes.io~1enforce: baseline}}
    tests:
      - {name: removed, set: {/metadata/labels: null}, fires: true}
      - {name: raised, set: {/metadata/labels/pod-security.kubernetes.io~1enforce: restricted}, fires: false}

  - id: network-policy-changed
    severity: low
    description: A person changes or deletes a NetworkPolicy.
    advice: Check that it has not opened a path that was closed on purpose.
    attack: [T1562.007]
    controls: [nist:CM-3, pci:11.5.2, soc2:CC6.1]
    match: {resources: [networkpolicies.networking.k8s.io], operations: [update, delete], origins: [manual]}
    message: The NetworkPolicy was {{ variables.done }} by hand
    tests:
      - {name: deleted, operation: delete, fires: true}
      - {name: created, fires: false}

  - id: cluster-dns-changed
    severity: medium
    description: The configuration of the cluster's DNS is changed.
    advice: It decides where every pod's connections go. Check the new rules.
    attack: [T1565.001, T1557]
    controls: [nist:CM-3, pci:11.5.2]
    match: {resources: [configmaps], operations: [create, update, delete], origins: [manual, automation]}
    when: request.namespace == 'kube-system' && request.name in ['coredns', 'coredns-custom', 'kube-dns', 'node-local-dns']
    message: The ConfigMap {{ request.name }} was {{ variables.done }}
    testDefaults: {object: anything, namespace: kube-system, set: {/data/Corefile: x}}
    tests:
      - {name: CoreDNS, objectName: coredns, fires: true}
      - {name: another ConfigMap, fires: false}

  - id: aws-auth-changed
    severity: high
    description: The ConfigMap that maps AWS identities to Kubernetes users and groups on EKS is changed.
    advice: It can grant system:masters with no binding. Check each mapping, or move to EKS access entries.
    attack: [T1098.006]
    controls: [nist:AC-2(4), pci:10.2.1.5, soc2:CC6.2]
    match: {resources: [configmaps], operations: [create, update, delete], origins: [manual, automation]}
    when: request.namespace == 'kube-system' && request.name == 'aws-auth'
    message: The ConfigMap aws-auth was {{ variables.done }}
    testDefaults: {object: anything, objectName: aws-auth, set: {/data/mapUsers: x}}
    tests:
      - {name: in kube-system, namespace: kube-system, fires: true}
      - {name: a namesake elsewhere, fires: false}

  - id: events-deleted
    severity: medium
    description: Kubernetes Events are deleted by someone other than the control plane. They expire by themselves.
    advice: Look at what the actor did just before.
    attack: [T1070]
    controls: [nist:AU-9, soc2:CC7.2]
    match: {resources: [events, events.events.k8s.io], verbs: [delete, deletecollection], controlPlane: false}
    once: {by: "[actor.name, request.namespace]", within: 10m}
    severityExpression: "origin == 'controller' ? 'low' : ''"
    message: Events were deleted in {{ request.namespace }}
    testDefaults: {object: anything, verb: deletecollection}
    tests:
      - {name: by a person, fires: true}
      - {name: with their namespace, origin: controller, controlPlane: true, fires: false}

  - id: system-namespace-service-account
    severity: low
    description: A service account is created in a system namespace, where it passes for part of Kubernetes.
    advice: Create it in the namespace of its workload.
    attack: [T1136, T1036.005]
    controls: [nist:AC-2(4), soc2:CC6.2]
    match: {resources: [serviceaccounts], operations: [create], controlPlane: false}
    when: request.namespace in params.systemNamespaces
    message: The service account {{ request.name }} was created in {{ request.namespace }}
    tests:
      - {name: in kube-system, namespace: kube-system, fires: true}
      - {name: elsewhere, fires: false}

  - id: unapproved-namespace
    severity: low
    enabled: false
    description: A namespace is created that approvedNamespaces does not list. Set that param, then enable the rule.
    advice: Approve it or delete it. It has none of your quotas and policies.
    attack: [T1610]
    controls: [nist:CM-3, pci:10.2.1.7]
    match: {resources: [namespaces], operations: [create], controlPlane: false}
    when: "!matchesAny(request.name, params.approvedNamespaces)"
    message: The namespace {{ request.name }} is not approved
    tests:
      - {name: not listed, params: {approvedNamespaces: [team-*]}, fires: true}
      - {name: listed, params: {approvedNamespaces: [team-*]}, objectName: team-a, fires: false}

  - id: unknown-node
    severity: high
    enabled: false
    description: A node that knownNodes does not list joins, or tries to. Set that param, then enable the rule.
    advice: A node receives the Secrets of every pod scheduled to it. Remove it, and replace the bootstrap token.
    attack: [T1200, T1078]
    controls: [nist:SI-4, soc2:CC6.1]
    match: {resources: [nodes], verbs: [create], outcomes: [applied, denied, failed]}
    variables:
      - name: node
        expression: "request.name != '' ? request.name : actor.name.replace('system:node:', '')"
    when: "!matchesAny(variables.node, params.knownNodes)"
    once: {by: "[variables.node, outcome]", within: 1h}
    severityExpression: "outcome == 'applied' ? '' : 'medium'"
    message: "The unknown node {{ variables.node }} {{ outcome == 'applied' ? 'joined' : 'failed to join' }}"
    testDefaults: {object: anything, verb: create, origin: controller, controlPlane: true}
    tests:
      - {name: joins, params: {knownNodes: [worker-*]}, fires: true, severity: high}
      - {name: is refused, params: {knownNodes: [worker-*]}, outcome: denied, fires: true, message: failed to join}
      - {name: a known one, params: {knownNodes: [worker-*]}, objectName: worker-1, fires: false}
