apiVersion: v2
name: kubewitness
description: Streaming analyzer for Kubernetes audit logs
version: 0.1.0
appVersion: 0.1.0
# For the pod-index label, by which replicas split a topic.
kubeVersion: ">=1.28.0-0"
