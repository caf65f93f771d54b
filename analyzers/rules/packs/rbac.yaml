pack: rbac
description: Who gains which permissions. A grant is reported when it is new, whichever verb brought it.
params:
  adminRoles: [cluster-admin]
  bootstrappers: [system:apiserver, "eks:*", aksService, system:addon-manager]

variables:
  - name: listed
    parameters: [rule, key]
    expression: "rule[?key].orValue(null) == null ? [] : rule[key]"
  - name: takesIn
    parameters: [rule, key, wanted]
    expression: listed(rule, key).exists(one, one == '*' || one in wanted)
  - name: grants
    parameters: [rule, group, resources, verbs]
    expression: takesIn(rule, 'apiGroups', [group]) && takesIn(rule, 'resources', resources) && takesIn(rule, 'verbs', verbs)
  - name: hasWildcard
    parameters: [rule]
    expression: "'*' in listed(rule, 'verbs') || '*' in listed(rule, 'resources')"
  - name: subjectName
    parameters: [subject, binding]
    expression: >-
      subject.kind != 'ServiceAccount' ? subject.name : 'system:serviceaccount:' +
      (subject.?namespace.orValue('') == '' ? binding.metadata.?namespace.orValue('') : subject.namespace) + ':' + subject.name
  - name: roleName
    parameters: [binding]
    expression: binding.roleRef.kind + '/' + binding.roleRef.name

fixtures:
  binding:
    metadata: {name: team, namespace: shop}
    roleRef: {kind: ClusterRole, name: edit}
    subjects: [{kind: User, name: bob}]
  role:
    kind: ClusterRole
    metadata: {name: reader}
    rules: [{apiGroups: [""], resources: [pods, services], verbs: [get, list]}]
  aliceReads:
    metadata: {name: readers}
    roleRef: {kind: ClusterRole, name: reader}
    subjects: [{kind: Group, name: developers}]

defaults:
  match: {resources: [roles.rbac.authorization.k8s.io, clusterroles.rbac.authorization.k8s.io], controlPlane: false}
  ratchet: true
  attack: [T1098.006]
  testDefaults: {object: role}

rules:
  - id: rbac-self-grant
    severity: high
    description: A write adds the actor, or one of their groups, to a binding, or widens a role that they hold.
    advice: Have someone else confirm the grant, or remove it. Look at what the actor did with it afterwards.
    controls: [cis:5.1.8, nist:AC-6(7), pci:10.2.1.5, soc2:CC6.3]
    ratchet: false
    match:
      resources:
        - rolebindings.rbac.authorization.k8s.io
        - clusterrolebindings.rbac.authorization.k8s.io
        - roles.rbac.authorization.k8s.io
        - clusterroles.rbac.authorization.k8s.io
      origins: [controller, automation, manual]
    allow: params.bootstrappers
    # The rules of an aggregated role are copied in by a controller; the write to the role that feeds it is judged.
    when: >-
      origin != 'controller' || !has(object.aggregationRule) || oldObject == null ||
      oldObject.?aggregationRule != object.?aggregationRule
    variables:
      - name: onBinding
        expression: request.resource.resource.endsWith('bindings')
      # Whoever holds another's token gains what that account gains.
      - name: names
        expression: "[actor.name] + (actor.via in ['token', 'shell'] ? [actor.as] : [])"
      - name: isActor
        parameters: [subject, binding]
        expression: "subject.kind == 'Group' ? subject.name in actor.groups : subjectName(subject, binding) in variables.names"
      - name: holds
        parameters: [kind, name]
        expression: >-
          (grantsUsed() + (grantedBy == null ? [] : [grantedBy])).exists(grant,
            grant.role == kind + '/' + name && (kind == 'ClusterRole' || grant.?namespace.orValue('') == request.namespace)) ||
          (kind == 'Role' ? lookupAll('rolebindings.rbac.authorization.k8s.io', request.namespace) :
            lookupAll('clusterrolebindings.rbac.authorization.k8s.io', '') + lookupAll('rolebindings.rbac.authorization.k8s.io', ''))
          .exists(b, b.roleRef.name == name && b.roleRef.kind == kind && listed(b, 'subjects').exists(s, isActor(s, b)))
      - name: covers
        parameters: [old, rule, verb, key, target, group]
        expression: >-
          takesIn(old, 'verbs', [verb]) && takesIn(old, key, [target]) &&
          (key == 'nonResourceURLs' || takesIn(old, 'apiGroups', [group])) &&
          (size(listed(old, 'resourceNames')) == 0 ||
            size(listed(rule, 'resourceNames')) > 0 && sets.contains(old.resourceNames, rule.resourceNames))
      - name: oldRules
        expression: "oldObject == null ? [] : listed(oldObject, 'rules')"
      - name: widens
        parameters: [rule]
        expression: >-
          !(rule in variables.oldRules) && listed(rule, 'verbs').exists(verb,
            listed(rule, 'nonResourceURLs').exists(url,
              !variables.oldRules.exists(old, covers(old, rule, verb, 'nonResourceURLs', url, ''))) ||
            listed(rule, 'apiGroups').exists(group, listed(rule, 'resources').exists(resource,
              !variables.oldRules.exists(old, covers(old, rule, verb, 'resources', resource, group)))))
      - name: kind
        expression: "request.resource.resource == 'roles' ? 'Role' : 'ClusterRole'"
      - name: held
        expression: holds(variables.kind, object.metadata.?name.orValue(''))
      - name: feeds
        parameters: [role, into]
        expression: >-
          role != null && into.?aggregationRule.?clusterRoleSelectors.orValue([])
            .exists(selector, selects(selector, role.metadata.?labels.orValue({})))
      - name: fedRoles
        expression: >-
          variables.kind != 'ClusterRole' || !has(object.metadata.labels) ||
          oldObject != null && oldObject.metadata.?labels == object.metadata.?labels && oldObject.?rules == object.?rules ? [] :
          lookupAll('clusterroles.rbac.authorization.k8s.io', '').filter(into,
            feeds(object, into) && holds('ClusterRole', into.metadata.name))
    checks:
      - each: "variables.onBinding ? fieldsAt(object, '/subjects/*') : []"
        when: >-
          isActor(item.value, object) && (oldObject == null || !listed(oldObject, 'subjects').exists(s,
            (s.kind == 'Group') == (item.value.kind == 'Group') && subjectName(s, oldObject) == subjectName(item.value, object)))
        path: "{{ item.path }}"
        message: >-
          {{ actor.name }} bound {{ item.value.kind == 'Group' ? 'their own group ' + item.value.name : 'themselves' }}
          to {{ roleName(object) }}
      - each: "variables.onBinding ? [] : fieldsAt(object, '/rules/*')"
        when: widens(item.value) && variables.held
        path: "{{ item.path }}"
        message: "{{ actor.name }} widened {{ variables.kind }}/{{ request.name }}, which they hold, by {{ item.value }}"
      - when: >-
          !variables.onBinding && has(object.aggregationRule) &&
          (oldObject == null || !sets.contains(oldObject.?aggregationRule.?clusterRoleSelectors.orValue([]),
            object.aggregationRule.?clusterRoleSelectors.orValue([]))) && variables.held
        path: /aggregationRule
        message: "{{ actor.name }} made ClusterRole/{{ request.name }}, which they hold, take in other roles"
      - each: "variables.onBinding ? [] : variables.fedRoles"
        when: size(listed(object, 'rules')) > 0 && (!feeds(oldObject, item) || object.rules.exists(rule, widens(rule)))
        path: /metadata/labels
        message: "{{ actor.name }} widened ClusterRole/{{ item.metadata.name }}, which they hold, by aggregation"
    testDefaults: {object: binding, actor: {name: alice, groups: [developers]}}
    tests:
      - {name: binds themselves, given: {/subjects/0/name: alice}, fires: /subjects/0, message: themselves to ClusterRole/edit}
      - {name: patches in their group, set: {/subjects/1: {kind: Group, name: developers}}, fires: /subjects/1}
      - name: a service account binds itself
        origin: controller
        actor: system:serviceaccount:shop:web
        given: {/subjects: [{kind: ServiceAccount, name: web}]}
        fires: true
      - {name: binds someone else, fires: false}
      - {name: a group that shares their name, given: {/subjects: [{kind: Group, name: alice}]}, fires: false}
      - {name: was in it already, given: {/subjects/0/name: alice}, set: {/subjects/1: {kind: User, name: bob}}, fires: false}
      - {name: the apiserver's bootstrap, origin: controller, actor: "system:apiserver", given: {/subjects/0/name: "system:apiserver"}, fires: false}
      - name: RBAC refuses the escalation
        outcome: denied
        given: {/subjects/0/name: alice}
        event: {responseStatus: {message: 'user "alice" is attempting to grant RBAC permissions not currently held'}}
        fires: false
      - name: widens a role bound to their group
        resource: clusterroles.rbac.authorization.k8s.io
        object: role
        others: {clusterrolebindings.rbac.authorization.k8s.io: [aliceReads]}
        set: {/rules/0/verbs: [get, list, delete]}
        fires: /rules/0
      - name: widens a role that they have used
        resource: clusterroles.rbac.authorization.k8s.io
        object: role
        grantsUsed: [{binding: ClusterRoleBinding/old, role: ClusterRole/reader}]
        given: {/rules/0/resourceNames: [web]}
        set: {/rules/0/resourceNames: null}
        fires: true
      - name: narrows and splits it
        resource: clusterroles.rbac.authorization.k8s.io
        object: role
        others: {clusterrolebindings.rbac.authorization.k8s.io: [aliceReads]}
        set: {/rules: [{apiGroups: [""], resources: [pods], verbs: [get]}, {apiGroups: [""], resources: [services], verbs: [list]}]}
        fires: false
      - name: widens it by aggregation
        resource: clusterroles.rbac.authorization.k8s.io
        object: role
        given: {/metadata: {name: extra, labels: {into: reader}}}
        others:
          clusterrolebindings.rbac.authorization.k8s.io: [aliceReads]
          clusterroles.rbac.authorization.k8s.io:
            - {metadata: {name: reader}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: reader}}]}}
        fires: /metadata/labels
      - name: makes it aggregate
        resource: clusterroles.rbac.authorization.k8s.io
        object: role
        others: {clusterrolebindings.rbac.authorization.k8s.io: [aliceReads]}
        set: {/aggregationRule/clusterRoleSelectors: [{}]}
        fires: /aggregationRule
      - {name: widens another's role, resource: clusterroles.rbac.authorization.k8s.io, object: role, set: {/rules/0/verbs: ["*"]}, fires: false}

  - id: rbac-escalation-refused
    severity: medium
    description: RBAC refuses a role or binding because it grants more than its writer has.
    advice: Ask what the actor was trying to do.
    controls: [pci:10.2.1.4, soc2:CC7.2]
    ratchet: false
    match: {resources: ["*.rbac.authorization.k8s.io"], verbs: [create, update, patch], outcomes: [denied]}
    when: event.responseStatus.?message.orValue('').contains('attempting to grant RBAC')
    once: {by: "[actor.name, request.resource.resource, request.namespace, request.name]", within: 1h}
    severityExpression: "origin == 'controller' ? 'low' : ''"
    message: "{{ actor.name }} tried to grant permissions that they do not hold"
    testDefaults: {resource: rolebindings.rbac.authorization.k8s.io, verb: create, outcome: denied}
    tests:
      - {name: an escalation, event: {responseStatus: {message: is attempting to grant RBAC permissions}}, fires: true}
      - {name: a plain refusal, fires: false}

  - id: cluster-admin-granted
    severity: high
    description: A binding gives cluster-admin to a new subject.
    advice: Bind a narrower role, or record why this subject needs everything.
    controls: [cis:5.1.1, nist:AC-6(7), pci:10.2.1.5, soc2:CC6.3]
    match:
      resources: [clusterrolebindings.rbac.authorization.k8s.io, rolebindings.rbac.authorization.k8s.io]
      controlPlane: false
    each: "object.roleRef.kind == 'ClusterRole' && matchesAny(object.roleRef.name, params.adminRoles) ? fieldsAt(object, '/subjects/*') : []"
    identity: "[item.value.kind, subjectName(item.value, object)]"
    severityExpression: "request.namespace == '' ? '' : 'medium'"
    path: "{{ item.path }}"
    message: >-
      {{ item.value.kind }} {{ subjectName(item.value, object) }} was given {{ object.roleRef.name }}
      {{ request.namespace == '' ? 'over the whole cluster' : 'in ' + request.namespace }}
    testDefaults: {object: binding, given: {/roleRef/name: cluster-admin, /metadata/namespace: null}}
    tests:
      - {name: created, fires: true, severity: high}
      - {name: a subject is patched in, set: {/subjects/1: {kind: Group, name: all}}, fires: /subjects/1}
      - {name: a label is added, set: {/metadata/labels/a: b}, fires: false}
      - {name: a lesser role, given: {}, fires: false}

  - id: everyone-bound
    severity: high
    description: A binding gives a role to anonymous callers, or to every user or service account.
    advice: Bind the role to the subjects that need it.
    controls: [cis:5.1.1, nist:AC-6(7), soc2:CC6.1]
    match:
      resources: [clusterrolebindings.rbac.authorization.k8s.io, rolebindings.rbac.authorization.k8s.io]
      controlPlane: false
    each: fieldsAt(object, '/subjects/*')
    when: item.value.name in ['system:anonymous', 'system:unauthenticated', 'system:authenticated', 'system:serviceaccounts']
    identity: item.value.name
    severityExpression: "item.value.name in ['system:anonymous', 'system:unauthenticated'] ? '' : 'medium'"
    path: "{{ item.path }}"
    message: "{{ item.value.name }} was given {{ roleName(object) }}"
    testDefaults: {object: binding}
    tests:
      - {name: anonymous callers, set: {/subjects/1: {kind: Group, name: "system:unauthenticated"}}, fires: true, severity: high}
      - {name: one user, fires: false}

  - id: service-account-bound
    severity: info
    description: A person binds a service account to a role.
    advice: Whoever can run a pod as that account now has the role too.
    controls: [nist:AC-2(4), soc2:CC6.2]
    match:
      resources: [rolebindings.rbac.authorization.k8s.io, clusterrolebindings.rbac.authorization.k8s.io]
      origins: [manual]
    each: fieldsAt(object, '/subjects/*')
    when: item.value.kind == 'ServiceAccount'
    severityExpression: "item.value.name == 'default' ? 'medium' : ''"
    path: "{{ item.path }}"
    message: "{{ subjectName(item.value, object) }} was given {{ roleName(object) }}"
    testDefaults: {object: binding}
    tests:
      - {name: a service account, set: {/subjects/1: {kind: ServiceAccount, name: web}}, fires: true, message: "shop:web"}
      - {name: the default one, given: {/subjects/0: {kind: ServiceAccount, name: default}}, fires: true, severity: medium}
      - {name: a user, fires: false}

  - id: service-account-edits-rbac
    severity: low
    description: A service account outside the control plane changes roles or bindings. Reported when it first does.
    advice: Expected of GitOps tools and operators. Of any other workload it suggests a stolen token.
    controls: [nist:AC-2(4), soc2:CC6.3]
    ratchet: false
    match:
      resources: ["*.rbac.authorization.k8s.io"]
      operations: [create, update, delete]
      origins: [controller, automation]
      outcomes: [applied]
      controlPlane: false
    when: actor.name.startsWith('system:serviceaccount:')
    firstSeen: {by: actor.name, within: 30d}
    message: "{{ actor.name }} changed RBAC for the first time in 30 days"
    testDefaults: {resource: clusterroles.rbac.authorization.k8s.io, object: role, origin: controller, actor: "system:serviceaccount:shop:web"}
    tests:
      - {name: the first time, fires: true}
      - {name: again, earlier: [{ago: 20d}], fires: false}

  - id: system-role-changed
    severity: high
    description: One of Kubernetes' own system roles or bindings is changed or deleted.
    advice: Restore it. The apiserver puts back what was removed when it restarts, but keeps what was added.
    controls: [nist:AC-6(7), pci:10.2.1.5, soc2:CC6.3]
    ratchet: false
    match:
      resources: ["*.rbac.authorization.k8s.io"]
      operations: [update, delete]
      controlPlane: false
    when: request.name.startsWith('system:') || request.name == 'cluster-admin' && request.namespace == ''
    severityExpression: "origin == 'manual' ? '' : 'low'"
    message: "{{ request.name }} was {{ request.operation == 'DELETE' ? 'deleted' : 'changed' }}"
    testDefaults: {resource: clusterroles.rbac.authorization.k8s.io, object: role, set: {/rules: []}}
    tests:
      - {name: changed, objectName: "system:node", fires: true}
      - {name: deleted, objectName: "system:node", operation: delete, fires: true}
      - {name: another role, fires: false}

  - id: role-wildcard
    severity: medium
    description: A role gains a rule with * for its verbs or resources.
    advice: List the verbs and resources that are needed. A wildcard also covers those added later.
    controls: [cis:5.1.3, nist:AC-6(7), soc2:CC6.3]
    each: fieldsAt(object, '/rules/*')
    when: hasWildcard(item.value)
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: patched in, set: {/rules/0/verbs: ["*"]}, fires: /rules/0}
      - {name: there already, given: {/rules/0/verbs: ["*"]}, set: {/metadata/labels/a: b}, fires: false}
      - {name: none, fires: false}

  - id: role-escalation-verbs
    severity: high
    description: A role gains bind, escalate or impersonate, or the minting of service account tokens.
    advice: Each lets its holder take on any permission. Limit the rule with resourceNames, or remove it.
    controls: [cis:5.1.8, cis:5.1.13, nist:AC-6(7), soc2:CC6.3]
    each: fieldsAt(object, '/rules/*')
    when: >-
      listed(item.value, 'verbs').exists(verb, verb in ['bind', 'escalate', 'impersonate']) ||
      'serviceaccounts/token' in listed(item.value, 'resources') && takesIn(item.value, 'verbs', ['create'])
    severityExpression: "size(listed(item.value, 'resourceNames')) > 0 ? 'low' : ''"
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: impersonate, set: {/rules/1: {apiGroups: [""], resources: [users], verbs: [impersonate]}}, fires: /rules/1}
      - {name: tokens, set: {/rules/1: {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}}, fires: true}
      - {name: reading, fires: false}

  - id: role-pod-exec
    severity: medium
    description: A role gains exec or attach on pods.
    advice: Its holders can act as any service account that runs in those pods. Keep it to those who debug them.
    attack: [T1098.006, T1609]
    controls: [nist:AC-6(7), soc2:CC6.3]
    each: fieldsAt(object, '/rules/*')
    when: "!('*' in listed(item.value, 'resources')) && grants(item.value, '', ['pods/exec', 'pods/attach', '*/exec'], ['create', 'get'])"
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: exec, set: {/rules/0/resources: [pods/exec]}, fires: true}
      - {name: logs, set: {/rules/0/resources: [pods/log]}, fires: false}

  - id: role-node-proxy
    severity: medium
    description: A role gains nodes/proxy, which reaches the kubelet's own API past admission and the audit log.
    advice: For monitoring, grant nodes/metrics and nodes/stats instead.
    attack: [T1098.006, T1611]
    controls: [cis:5.1.10, nist:AC-6(7)]
    each: fieldsAt(object, '/rules/*')
    when: "!('*' in listed(item.value, 'resources')) && grants(item.value, '', ['nodes/proxy', '*/proxy'], ['create', 'get'])"
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: the proxy, set: {/rules/0/resources: [nodes/proxy]}, fires: true}
      - {name: metrics, set: {/rules/0/resources: [nodes/metrics]}, fires: false}

  - id: role-secret-access
    severity: low
    description: A role gains the reading of Secrets that it does not name.
    advice: Name the Secrets with resourceNames. list and watch return the values too.
    attack: [T1098.006, T1552.007]
    controls: [cis:5.1.2, nist:AC-6(7)]
    each: fieldsAt(object, '/rules/*')
    when: >-
      !('*' in listed(item.value, 'resources')) && size(listed(item.value, 'resourceNames')) == 0 &&
      grants(item.value, '', ['secrets'], ['get', 'list', 'watch'])
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: every Secret, set: {/rules/0/resources: [secrets]}, fires: true}
      - {name: one Secret, set: {/rules/0/resources: [secrets], /rules/0/resourceNames: [tls]}, fires: false}

  - id: role-write-verbs
    severity: info
    description: A person gives a role verbs that write.
    advice: Check that its holders are meant to change these resources.
    controls: [cis:5.1.4, nist:AC-6(7)]
    match: {resources: [roles.rbac.authorization.k8s.io, clusterroles.rbac.authorization.k8s.io], origins: [manual]}
    each: fieldsAt(object, '/rules/*')
    when: >-
      !hasWildcard(item.value) &&
      listed(item.value, 'verbs').exists(verb, verb in ['create', 'update', 'patch', 'delete', 'deletecollection'])
    path: "{{ item.path }}"
    message: The role now allows {{ item.value }}
    tests:
      - {name: delete, set: {/rules/0/verbs: [get, delete]}, fires: true}
      - {name: reading, fires: false}
