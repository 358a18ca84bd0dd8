{{- $labels := mergeOverwrite (include "sluice.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
      app.kubernetes.io/component: nodes
  podTargetLabels: [app.kubernetes.io/component]
  endpoints:
    - port: http
      path: /actuator/prometheus
      authorization:
        credentials: {{ toJson .Values.adminKey }}
{{- end }}
{{- if .Values.monitoring.alertRules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ toJson $labels }}
spec:
  {{- .Files.Get "files/alert-rules.yaml" | replace "job=\"sluice\"" (printf "job=\"%s-nodes\", namespace=\"%s\"" (include "sluice.name" .) .Release.Namespace) | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sluice.name" . }}-dashboard
  labels: {{ toJson (merge (dict "grafana_dashboard" "1") $labels) }}
data:
  sluice.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
