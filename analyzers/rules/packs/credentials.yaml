pack: credentials
description: Secrets, tokens and certificates that are read, changed or issued.
params:
  burstOfSecrets: 15
  longTokenSeconds: 86400

variables:
  # Helm keeps its releases in Secrets, and reads and writes them on every run.
  - name: helmRelease
    expression: >-
      request.name.startsWith('sh.helm.release.v1.') ||
      queryValues(event.requestURI, 'labelSelector')[?0].orValue('').matches('(^|,)owner=helm(,|$)')
  - name: quietIfRoutine
    expression: "origin != 'manual' || variables.helmRelease ? 'info' : ''"
  - name: secret
    expression: request.namespace + '/' + request.name

defaults:
  attack: [T1552.007]
  controls: [cis:5.1.2, nist:AC-6(9), soc2:CC6.1]
  testDefaults: {verb: get, namespace: shop, objectName: db}

rules:
  - id: secret-read
    severity: low
    description: A person reads a Secret, or a pipeline or a borrowed account does. Reported once a day for each.
    advice: If they had no need of its value, replace it.
    match: {resources: [secrets], verbs: [get], origins: [manual, automation]}
    when: origin == 'manual' || !variables.helmRelease
    severityExpression: "actor.borrowed ? 'medium' : variables.quietIfRoutine"
    once: {by: "[actor.name, variables.secret]", within: 1d}
    message: "{{ actor.name }} read the Secret {{ variables.secret }}"
    tests:
      - {name: by a person, fires: true, severity: low}
      - {name: with a node's certificate, actor: {name: "system:node:a", borrowed: true}, fires: true, severity: medium}
      - {name: again, earlier: [{ago: 1h}], fires: false}
      - {name: by a controller, origin: controller, fires: false}

  - id: secret-read-by-workload
    severity: low
    enabled: false
    description: >-
      A pod or node reads a Secret that it had not read in 30 days. Off by default, because it judges every such read.
    advice: Check that the workload is meant to use this Secret.
    provisional: true
    match: {resources: [secrets], verbs: [get], origins: [controller]}
    firstSeen: {by: "[actor.name, variables.secret]", within: 30d}
    message: "{{ actor.name }} read the Secret {{ variables.secret }} for the first time in 30 days"
    tests:
      - {name: a new one, origin: controller, earlier: [{objectName: tls}], fires: true}
      - {name: its usual one, origin: controller, earlier: [{ago: 1d}], fires: false}

  - id: secret-read-refused
    severity: low
    description: Reading or listing Secrets is refused.
    advice: Either someone is probing, or a workload lacks a permission.
    controls: [pci:10.2.1.4, soc2:CC7.2]
    match: {resources: [secrets], verbs: [get, list, watch], outcomes: [denied], controlPlane: false}
    once: {by: "[actor.name, request.namespace]", within: 1d}
    message: "{{ actor.name }} was refused Secrets in {{ request.namespace == '' ? 'all namespaces' : request.namespace }}"
    tests:
      - {name: refused, outcome: denied, fires: true}
      - {name: not found, outcome: failed, code: 404, fires: false}

  - id: secrets-listed
    severity: medium
    description: Secrets are listed or watched, which returns their values. Lower for one namespace, and for programs.
    advice: Treat them as disclosed to this actor. Grant get on named Secrets instead.
    match: {resources: [secrets], verbs: [list, watch], controlPlane: false}
    when: "origin == 'controller' ? request.namespace == '' : origin == 'manual' || !variables.helmRelease"
    severityExpression: >-
      origin == 'controller' ? 'low' : variables.helmRelease ? 'info' :
      request.namespace == '' && request.name == '' ? '' : origin == 'manual' ? 'low' : 'info'
    once: {by: "[actor.name, request.namespace, request.name, variables.helmRelease]", within: 1d}
    firstSeen: {by: "origin == 'controller' ? actor.name : null", within: 30d}
    message: "{{ actor.name }} listed the Secrets of {{ request.namespace == '' ? 'all namespaces' : request.namespace }}"
    testDefaults: {verb: list}
    tests:
      - {name: everywhere, fires: true, severity: medium}
      - {name: in one namespace, namespace: shop, fires: true, severity: low}
      - {name: a controller's first time, origin: controller, fires: true, severity: low}
      - {name: and its next, origin: controller, earlier: [{ago: 3d}], fires: false}
      - {name: a pipeline's helm, origin: automation, event: {requestURI: "/?labelSelector=name%3Dweb%2Cowner%3Dhelm"}, fires: false}

  - id: secret-read-burst
    severity: high
    description: Someone reads many different Secrets within a minute.
    advice: Treat them as disclosed. kubewitness events --resource secrets --actor NAME lists them.
    match: {resources: [secrets], verbs: [get], origins: [manual, automation]}
    when: "!variables.helmRelease"
    severityExpression: "origin == 'manual' ? '' : 'low'"
    threshold: {by: actor.name, distinct: variables.secret, count: params.burstOfSecrets, within: 1m}
    message: "{{ actor.name }} read {{ params.burstOfSecrets }} different Secrets within a minute"
    tests:
      - {name: three of three, params: {burstOfSecrets: 3}, earlier: [{objectName: a}, {objectName: b}], fires: true}
      - {name: the same one often, params: {burstOfSecrets: 3}, earlier: [{objectName: a, times: 9}], fires: false}
      - {name: spread out, params: {burstOfSecrets: 3}, earlier: [{objectName: a, ago: 2m}, {objectName: b}], fires: false}

  - id: secret-changed
    severity: low
    description: A person changes or deletes a Secret.
    advice: Check that the change was planned, and make it where the Secret is managed.
    attack: [T1565.001]
    controls: [nist:CM-3, pci:10.2.1.5]
    match: {resources: [secrets], operations: [update, delete], origins: [manual]}
    severityExpression: variables.quietIfRoutine
    message: "The Secret {{ variables.secret }} was {{ request.operation == 'DELETE' ? 'deleted' : 'changed' }} by hand"
    testDefaults: {namespace: shop, objectName: db, operation: update}
    tests:
      - {name: by a person, fires: true}
      - {name: by a controller, origin: controller, fires: false}

  - id: token-minted
    severity: medium
    description: A person or pipeline mints a service account token. High if it lasts longer than a day.
    advice: It cannot be revoked, except by deleting the account or the object that it is bound to.
    attack: [T1528, T1098]
    controls: [cis:5.1.13, pci:10.2.1.5, soc2:CC6.1]
    match: {resources: [serviceaccounts/token], verbs: [create], origins: [manual, automation]}
    variables:
      - {name: seconds, expression: "event.?requestObject.?spec.?expirationSeconds.orValue(0)"}
    severityExpression: "variables.seconds > params.longTokenSeconds ? 'high' : origin == 'manual' ? '' : 'low'"
    message: >-
      {{ actor.name }} minted a token of {{ request.namespace }}:{{ request.name
      }}{{ variables.seconds > 0 ? ' that lasts ' + string(variables.seconds / 60) + ' minutes' : '' }}
    testDefaults: {verb: create, namespace: shop, objectName: web}
    tests:
      - {name: by a person, fires: true, severity: medium}
      - {name: for a year, object: {spec: {expirationSeconds: 31536000}}, fires: true, severity: high}
      - {name: by a kubelet, origin: controller, fires: false}

  - id: token-secret-created
    severity: medium
    description: A Secret is created to hold a service account token that never expires.
    advice: Use a projected token, or kubectl create token, instead.
    attack: [T1528, T1098]
    controls: [cis:5.1.13, pci:10.2.1.5]
    match: {resources: [secrets], operations: [create], origins: [manual, automation]}
    when: object.?type.orValue('') == 'kubernetes.io/service-account-token'
    path: /type
    message: >-
      {{ variables.secret }} holds a lasting token of
      {{ object.metadata.?annotations[?'kubernetes.io/service-account.name'].orValue('a service account') }}
    testDefaults: {object: {metadata: {name: token, namespace: shop}}}
    tests:
      - {name: a token, given: {/type: kubernetes.io/service-account-token}, fires: true}
      - {name: an opaque one, given: {/type: Opaque}, fires: false}

  - id: client-certificate
    severity: medium
    description: A client certificate is requested (low) or approved by a person or pipeline. High if they approve their own.
    advice: A certificate cannot be revoked. Check the user and groups in the request.
    attack: [T1098.001, T1649]
    controls: [cis:5.1.11, cis:3.1.1, pci:10.2.1.5]
    match:
      - {resources: [certificatesigningrequests.certificates.k8s.io], operations: [create], origins: [manual, automation]}
      - {resources: [certificatesigningrequests.certificates.k8s.io/approval], origins: [manual, automation]}
    when: "!known.object || object.spec.signerName.startsWith('kubernetes.io/kube-apiserver-client')"
    checks:
      - when: request.subResource == ''
        severity: low
        message: "{{ actor.name }} asked for a client certificate"
      - when: >-
          request.subResource == 'approval' &&
          (!known.object || object.?status.?conditions.orValue([]).exists(c, c.type == 'Approved'))
        severityExpression: "known.object && object.spec.?username.orValue('') in [actor.name, request.userInfo.username] ? 'high' : ''"
        message: "{{ actor.name }} approved a certificate{{ known.object ? ' for a request by ' + object.spec.?username.orValue('someone') : '' }}"
    testDefaults: {object: {metadata: {name: bob}, spec: {signerName: kubernetes.io/kube-apiserver-client, username: alice}}}
    tests:
      - {name: requested, fires: true, severity: low}
      - name: self-approved
        resource: certificatesigningrequests.certificates.k8s.io/approval
        set: {/status/conditions: [{type: Approved}]}
        fires: true
        severity: high
      - {name: denied, resource: certificatesigningrequests.certificates.k8s.io/approval, set: {/status/conditions: [{type: Denied}]}, fires: false}
      - {name: a serving certificate, given: {/spec/signerName: kubernetes.io/kubelet-serving}, fires: false}
