apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kubewitness.name" . }}-config
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kubewitness.name" . }}-rules
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
data:
  {{- toYaml .Values.ruleFiles | nindent 2 }}
