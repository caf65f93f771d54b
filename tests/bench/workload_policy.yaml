# What `./dev bench replay` backtests: every write of a Pod or Deployment in the benchmark log passes it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pinned-images}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, deployments]}
  validations:
    - expression: >-
        (object.kind == 'Pod' ? object.spec : object.spec.template.spec).containers.all(c, !c.image.endsWith(':latest'))
