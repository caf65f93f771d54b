# One policy for each part of the admission contract. tests/e2e/test_admission.py compares our verdicts on them with
# the apiserver's.
apiVersion: v1
kind: List
items:
  - &policy
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: immutable}
    spec:
      matchConstraints:
        resourceRules: [&configmaps {apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]
        objectSelector: {matchLabels: {frozen: "true"}}
      variables:
        - {name: before, expression: "oldObject.?data.orValue({})"}
      validations:
        - expression: request.operation == 'CREATE' || object != null && object.?data.orValue({}) == variables.before
          messageExpression: "request.userInfo.username + ' may not ' + request.operation + ' ' + request.name"
  - <<: *policy
    metadata: {name: by-namespace}
    spec:
      matchConstraints:
        resourceRules: [{<<: *configmaps, operations: [CREATE], scope: Namespaced}]
        excludeResourceRules: [{<<: *configmaps, resourceNames: [exempt]}]
        namespaceSelector: {matchExpressions: [{key: tier, operator: Exists}]}
      matchConditions:
        - {name: people, expression: "!request.userInfo.username.startsWith('system:')"}
      validations:
        - expression: object.metadata.name.startsWith(namespaceObject.metadata.labels.tier)
          messageExpression: "'on two\\nlines'"
          message: the name must start with the tier
  - <<: *policy
    metadata: {name: scale}
    spec:
      paramKind: {apiVersion: v1, kind: ConfigMap}
      matchConstraints:
        resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]
      validations:
        - expression: object.spec.?replicas.orValue(0) - oldObject.spec.replicas <= int(params.data.step)
          messageExpression: "request.kind.kind + ' of ' + request.resource.resource + '/' + request.subResource"
  - <<: *policy
    metadata: {name: pods}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, CONNECT], resources: [pods/exec, pods/eviction]}
      validations:
        - expression: object.kind == 'PodExecOptions' && object.command == ['ls'] && !has(object.tty)
          messageExpression: "request.operation + ' ' + object.kind"
  - <<: *policy
    metadata: {name: fails-closed}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE], resources: ["*"]}
        objectSelector: {matchLabels: {checked: "true"}}
      validations:
        - expression: request.namespace != ''
  - <<: *policy
    metadata: {name: fails-open}
    spec:
      failurePolicy: Ignore
      matchConstraints:
        resourceRules: [{<<: *configmaps, resourceNames: [open]}]
      validations:
        - expression: object.data.key == 'good'
  - <<: *policy
    metadata: {name: leases}
    spec:
      matchConstraints:
        resourceRules: [{apiGroups: [coordination.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [leases]}]
        namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: plain}}
      validations:
        - expression: has(object.spec.holderIdentity)

  - &binding
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: scale}
    spec:
      policyName: scale
      validationActions: [Deny]
      paramRef: {name: limits, parameterNotFoundAction: Deny}
  - {<<: *binding, metadata: {name: immutable}, spec: {policyName: immutable, validationActions: [Deny]}}
  - {<<: *binding, metadata: {name: by-namespace}, spec: {policyName: by-namespace, validationActions: [Deny]}}
  - {<<: *binding, metadata: {name: pods}, spec: {policyName: pods, validationActions: [Deny]}}
  - {<<: *binding, metadata: {name: fails-closed}, spec: {policyName: fails-closed, validationActions: [Deny]}}
  - {<<: *binding, metadata: {name: fails-open}, spec: {policyName: fails-open, validationActions: [Deny]}}
  - {<<: *binding, metadata: {name: leases}, spec: {policyName: leases, validationActions: [Deny]}}
