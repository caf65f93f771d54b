pack: workloads
description: >-
  What pods may do to their node, read from pods and from every template. Each setting is reported on the write that
  adds it, and not again on the ReplicaSets and Pods that Kubernetes makes from it.
params:
  systemNamespaces: [kube-system, kube-public, kube-node-lease]
  # A mount of one of these, of anything above one, or of anything below one that ends in /.
  sensitiveHostPaths:
    - /etc/shadow
    - /etc/kubernetes/
    - /etc/cron.d/
    - /root/
    - /home/admin/
    - /proc/
    - /dev/mem
    - /var/lib/etcd/
    - /var/lib/kubelet/pki/
    - /var/lib/kubelet/pods/
    - /var/run/docker.sock
    - /var/run/containerd/
    - /var/run/crio/
    - /run/docker.sock
    - /run/containerd/
    - /run/crio/
  dangerousCapabilities: [ALL, SYS_ADMIN, SYS_MODULE, SYS_PTRACE, SYS_RAWIO, SYS_BOOT, DAC_READ_SEARCH, NET_ADMIN, BPF]
  # For unapproved-image, such as "registry.example.com/*".
  approvedImages: []

variables:
  - name: pod
    expression: >-
      has(object.spec.template) ? '/spec/template/spec' :
      has(object.spec.jobTemplate) ? '/spec/jobTemplate/spec/template/spec' : '/spec'
  - name: spec
    expression: valueAt(object, variables.pod)
  - name: inContainers
    parameters: [field]
    expression: >-
      fieldsAt(object, variables.pod + '/containers/*' + field) +
      (has(variables.spec.initContainers) ? fieldsAt(object, variables.pod + '/initContainers/*' + field) : []) +
      (has(variables.spec.ephemeralContainers) ? fieldsAt(object, variables.pod + '/ephemeralContainers/*' + field) : [])
  - name: containerName
    parameters: [path]
    expression: valueAt(object, path.find('^.*?ontainers/[0-9]+')).name
  # An operator makes this from another object, again and again.
  - name: derived
    expression: origin == 'controller' && (variables.pod == '/spec' || has(object.metadata.ownerReferences))

fixtures:
  deployment:
    metadata: {name: web, namespace: shop}
    spec: {template: {spec: {containers: [{name: app, image: "registry.example.com/web:1"}]}}}
  cronJob:
    metadata: {name: backup, namespace: shop}
    spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app}]}}}}}
  pod:
    metadata: {name: web, namespace: shop}
    spec: {containers: [{name: app}]}

defaults:
  match:
    resources:
      [deployments.apps, daemonsets.apps, statefulsets.apps, replicasets.apps, jobs.batch, cronjobs.batch,
       replicationcontrollers, pods, pods/ephemeralcontainers]
    exceptResources: ["*/scale"]
    controlPlane: false
  ratchet: true
  severityExpression: "variables.derived ? 'low' : ''"
  once: {by: "variables.derived ? [actor.name, request.namespace] : null", within: 1d}
  attack: [T1611, T1610]
  testDefaults: {object: deployment}

rules:
  - id: privileged-container
    severity: high
    description: A container becomes privileged, or a Windows host process.
    advice: It is root on its node. Give it the one capability or device that it needs instead.
    controls: [cis:5.2.2, nist:SI-4, soc2:CC7.1]
    mentions: [privileged, hostProcess]
    checks:
      - each: inContainers('/securityContext')
        when: item.value.?privileged.orValue(false) || item.value.?windowsOptions.?hostProcess.orValue(false)
        identity: containerName(item.path)
        path: "{{ item.path }}/{{ item.value.?privileged.orValue(false) ? 'privileged' : 'windowsOptions/hostProcess' }}"
        message: Container {{ containerName(item.path) }} is privileged
      - when: variables.spec.?securityContext.?windowsOptions.?hostProcess.orValue(false)
        path: "{{ variables.pod }}/securityContext/windowsOptions/hostProcess"
        message: The pod runs as a Windows host process
    tests:
      - name: patched into a template
        set: {/spec/template/spec/containers/0/securityContext/privileged: true}
        fires: /spec/template/spec/containers/0/securityContext/privileged
        severity: high
      - name: an init container of a CronJob
        resource: cronjobs.batch
        object: cronJob
        given: {/spec/jobTemplate/spec/template/spec/initContainers: [{name: init, securityContext: {privileged: true}}]}
        fires: true
        message: Container init
      - {name: a Windows pod, set: {/spec/template/spec/securityContext/windowsOptions/hostProcess: true}, fires: true}
      - name: a new image for one that was privileged
        given: {/spec/template/spec/containers/0/securityContext/privileged: true}
        set: {/spec/template/spec/containers/0/image: other}
        fires: false
      - name: a strategic patch needs no old state
        set: {/spec/template/spec/containers/0/securityContext/privileged: true}
        patch: {spec: {template: {spec: {containers: [{name: app, securityContext: {privileged: true}}]}}}}
        unknown: [oldObject]
        fires: true
        severity: high
      - name: the pod that Kubernetes makes from it
        resource: pods
        object: pod
        origin: controller
        controlPlane: true
        given: {/spec/containers/0/securityContext/privileged: true}
        fires: false
      - name: an operator's first pod
        resource: pods
        object: pod
        origin: controller
        given: {/spec/containers/0/securityContext/privileged: true}
        fires: true
        severity: low
      - name: and its next
        resource: pods
        object: pod
        origin: controller
        given: {/spec/containers/0/securityContext/privileged: true}
        earlier: [{objectName: web-0}]
        fires: false

  - id: dangerous-capability
    severity: medium
    description: A container gains a Linux capability that leads out of it.
    advice: Remove the capability, or except this workload if it manages the node.
    controls: [cis:5.2.9, nist:SI-4, soc2:CC7.1]
    mentions: ['"add"']
    each: inContainers('/securityContext/capabilities/add/*')
    when: item.value.upperAscii().replace('CAP_', '') in params.dangerousCapabilities
    path: "{{ item.path }}"
    message: Container {{ containerName(item.path) }} has {{ item.value }}
    tests:
      - {name: SYS_ADMIN, set: {/spec/template/spec/containers/0/securityContext/capabilities/add: [cap_sys_admin]}, fires: true}
      - {name: a low port, set: {/spec/template/spec/containers/0/securityContext/capabilities/add: [NET_BIND_SERVICE]}, fires: false}

  - id: host-namespace
    severity: medium
    description: A pod shares its node's network, process or IPC namespace.
    advice: It can see and reach what the node can. Remove the setting unless the pod is a node agent.
    controls: [cis:5.2.3, cis:5.2.4, cis:5.2.5, nist:SI-4]
    mentions: [hostNetwork, hostPID, hostIPC]
    each: "['hostNetwork', 'hostPID', 'hostIPC']"
    when: variables.spec[?item].orValue(false)
    path: "{{ variables.pod }}/{{ item }}"
    message: "{{ item }} is on"
    tests:
      - name: all three
        resource: pods
        object: pod
        given: {/spec/hostNetwork: true, /spec/hostPID: true, /spec/hostIPC: true}
        fires: [/spec/hostNetwork, /spec/hostPID, /spec/hostIPC]
      - {name: off, set: {/spec/template/spec/hostPID: false}, fires: false}

  - id: sensitive-host-mount
    severity: high
    description: A pod mounts a part of its node that holds credentials or controls the runtime.
    advice: Mount a narrower path, or use another kind of volume.
    controls: [cis:5.2.11, nist:SI-4, soc2:CC7.1]
    mentions: [hostPath]
    variables:
      - name: folder
        parameters: [path]
        expression: path.split('/').filter(part, !(part in ['', '.'])).map(part, '/' + part).join() + '/'
    each: fieldsAt(object, variables.pod + '/volumes/*/hostPath/path')
    when: >-
      [folder(item.value)].all(mounted, params.sensitiveHostPaths.exists(path,
        folder(path).startsWith(mounted) || path.endsWith('/') && mounted.startsWith(path)))
    path: "{{ item.path }}"
    message: The node's {{ item.value }} is mounted
    tests:
      - {name: the root, set: {/spec/template/spec/volumes: [{name: a, hostPath: {path: /}}]}, fires: true}
      - {name: a roundabout spelling, set: {/spec/template/spec/volumes: [{name: a, hostPath: {path: /etc//./kubernetes/pki}}]}, fires: true}
      - {name: the time zone, set: {/spec/template/spec/volumes: [{name: a, hostPath: {path: /etc/localtime}}]}, fires: false}

  - id: unapproved-image
    severity: medium
    enabled: false
    description: A container uses an image that approvedImages does not list. Set that param, then enable the rule.
    advice: Copy the image to an approved registry, or approve its source.
    attack: [T1610]
    controls: [nist:CM-3, soc2:CC7.1]
    each: inContainers('/image')
    when: "!matchesAny(item.value, params.approvedImages)"
    path: "{{ item.path }}"
    message: The image {{ item.value }} is not approved
    tests:
      - {name: from elsewhere, params: {approvedImages: [registry.example.com/*]}, set: {/spec/template/spec/containers/0/image: alpine}, fires: true}
      - {name: approved, params: {approvedImages: [registry.example.com/*]}, fires: false}

  - id: controller-service-account-pod
    severity: high
    description: A pod runs as the service account of one of Kubernetes' own controllers.
    advice: No real pod needs these accounts, and several are as strong as cluster-admin. Delete it and find out who made it.
    attack: [T1078.001]
    controls: [cis:5.1.4, nist:AC-6(9)]
    mentions: ['"kube-system"']
    when: >-
      has(variables.spec.serviceAccountName) && request.namespace == 'kube-system' &&
      variables.spec.serviceAccountName.matches('^((attachdetach|certificate|clusterrole-aggregation|cronjob|daemon-set|' +
        'deployment|disruption|endpoint|endpointslice|endpointslicemirroring|ephemeral-volume|expand|job|namespace|node|' +
        'pv-protection|pvc-protection|replicaset|replication|resourcequota|service-account|service|statefulset|ttl|' +
        'ttl-after-finished)-controller|generic-garbage-collector|horizontal-pod-autoscaler|persistent-volume-binder|' +
        'pod-garbage-collector|bootstrap-signer|token-cleaner|root-ca-cert-publisher)$')
    path: "{{ variables.pod }}/serviceAccountName"
    message: The pod runs as {{ variables.spec.serviceAccountName }}
    testDefaults: {object: deployment, given: {/metadata/namespace: kube-system}}
    tests:
      - {name: a controller's account, set: {/spec/template/spec/serviceAccountName: clusterrole-aggregation-controller}, fires: true}
      - {name: an add-on's own, set: {/spec/template/spec/serviceAccountName: aws-load-balancer-controller}, fires: false}

  - id: system-namespace-workload
    severity: medium
    description: A workload is created in a system namespace, where policies seldom apply and names blend in.
    advice: Run it in a namespace of its own.
    attack: [T1036.005, T1610]
    controls: [cis:5.1.4, nist:CM-3]
    ratchet: false
    match:
      - resources:
          [deployments.apps, daemonsets.apps, statefulsets.apps, replicasets.apps, jobs.batch, cronjobs.batch,
           replicationcontrollers, pods]
        operations: [create]
        origins: [manual, automation]
      - {resources: [pods, daemonsets.apps], operations: [create], origins: [controller], controlPlane: false}
    when: request.namespace in params.systemNamespaces
    severityExpression: "origin == 'manual' ? '' : 'low'"
    once: {by: "origin == 'controller' ? actor.name : null", within: 1d}
    message: A workload was created in {{ request.namespace }}
    tests:
      - {name: in kube-system, namespace: kube-system, fires: true}
      - {name: elsewhere, fires: false}

  - id: sidecar-added
    severity: low
    description: A person adds a container to an existing workload.
    advice: It shares the pod's network, volumes and service account. Check its image and command.
    attack: [T1610, T1609]
    controls: [nist:CM-3, soc2:CC8.1]
    ratchet: false
    match:
      resources: [deployments.apps, daemonsets.apps, statefulsets.apps, replicasets.apps, cronjobs.batch]
      exceptResources: ["*/scale"]
      operations: [update]
      origins: [manual]
    each: inContainers('')
    when: "!fieldsAt(oldObject, variables.pod + '/*/*/name').exists(old, old.path.contains('ontainers/') && old.value == item.value.name)"
    path: "{{ item.path }}"
    message: Container {{ item.value.name }} was added, with the image {{ item.value.?image.orValue(null) }}
    tests:
      - {name: a second container, set: {/spec/template/spec/containers/1: {name: extra, image: alpine}}, fires: true}
      - {name: a new image, set: {/spec/template/spec/containers/0/image: alpine}, fires: false}

  - id: ephemeral-container
    severity: medium
    description: A debug container is added to a running pod.
    advice: It sees the pod's processes and credentials. Check that it belongs to an incident or a change.
    attack: [T1609]
    controls: [nist:AC-6(9), pci:10.2.1.2]
    ratchet: false
    match: {resources: [pods/ephemeralcontainers], operations: [update]}
    severityExpression: null
    once: null
    message: "A debug container was added{{ known.object ? ', with the image ' + object.spec.ephemeralContainers.map(c, c.image).reverse()[0] : '' }}"
    testDefaults: {object: pod, set: {/spec/ephemeralContainers: [{name: debug, image: alpine}]}}
    tests:
      - {name: kubectl debug, fires: true, message: alpine}
      - {name: a dry run, outcome: dry-run, fires: false}

  - id: daemonset-created
    severity: low
    description: A person creates a DaemonSet, which runs on every node.
    advice: Check that it is meant to run everywhere.
    attack: [T1610, T1543]
    controls: [nist:CM-3, pci:10.2.1.7]
    ratchet: false
    match: {resources: [daemonsets.apps], operations: [create], origins: [manual]}
    message: A DaemonSet was created by hand
    tests:
      - {name: by a person, fires: true}
      - {name: by a controller, origin: controller, fires: false}

  - id: job-changed
    severity: info
    description: A person creates or changes a Job or CronJob.
    advice: A schedule outlives its author's access. Check what it runs.
    attack: [T1053.007]
    controls: [nist:CM-3]
    ratchet: false
    match: {resources: [cronjobs.batch, jobs.batch], origins: [manual]}
    message: "A {{ request.resource.resource == 'jobs' ? 'Job' : 'CronJob' }} was {{ request.operation == 'CREATE' ? 'created' : 'changed' }} by hand"
    testDefaults: {object: cronJob}
    tests:
      - {name: by a person, fires: true}
      - {name: by a pipeline, origin: automation, fires: false}

  - id: new-workload-editor
    severity: info
    description: Someone changes a workload for the first time in 30 days, or with a client that is new for them.
    advice: Expected while the database is young. Later, check that it is really them.
    attack: [T1078]
    controls: [nist:AC-2(12), soc2:CC7.2]
    ratchet: false
    provisional: true
    match:
      resources: [deployments.apps, daemonsets.apps, statefulsets.apps, cronjobs.batch]
      operations: [create, update, delete]
      origins: [manual, automation]
      outcomes: [applied]
    firstSeen: {by: "[actor.name, actor.client]", within: 30d}
    message: "{{ actor.name }} had not changed a workload with {{ actor.client == '' ? 'this client' : actor.client }} in 30 days"
    tests:
      - {name: the first time, fires: true}
      - {name: another client, actor: {client: curl}, earlier: [{actor: {client: kubectl}}], fires: true}
      - {name: a regular, earlier: [{ago: 40d}, {ago: 20d}], fires: false}

  - id: rbac-then-workload
    severity: low
    description: A person changes RBAC and then a workload within ten minutes, as one does to run a pod with new rights.
    advice: Installing software by hand looks the same. Check which service account the workload uses.
    attack: [T1098.006, T1610]
    controls: [nist:AC-2(12), soc2:CC7.2]
    ratchet: false
    match:
      resources: [deployments.apps, daemonsets.apps, statefulsets.apps, jobs.batch, cronjobs.batch, pods, "*.rbac.authorization.k8s.io"]
      origins: [manual]
      outcomes: [applied]
    sequence: {by: actor.name, first: request.resource.group == 'rbac.authorization.k8s.io', within: 10m}
    once: {by: actor.name, within: 1h}
    message: "{{ actor.name }} changed this workload within ten minutes of changing RBAC"
    tests:
      - {name: after a binding, earlier: [{resource: rolebindings.rbac.authorization.k8s.io, ago: 1m}], fires: true}
      - {name: long after, earlier: [{resource: rolebindings.rbac.authorization.k8s.io, ago: 1h}], fires: false}
      - {name: after another's, earlier: [{resource: rolebindings.rbac.authorization.k8s.io, actor: bob}], fires: false}
