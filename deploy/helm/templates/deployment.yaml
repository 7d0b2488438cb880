{{- $own := dict
  "HOOKLINE_LISTEN" ":8080"
  "HOOKLINE_CLUSTER_LISTEN" ":7946"
  "HOOKLINE_UNREADY_PERIOD" (printf "%vs" .Values.unreadySeconds)
  "HOOKLINE_SHUTDOWN_TIMEOUT" (printf "%vs" .Values.shutdownSeconds)
}}
{{- range $name, $_ := .Values.env }}
{{- if or (hasKey $own $name) (eq $name "HOOKLINE_CLUSTER_ADVERTISE") }}
{{- fail (printf "the chart sets %s itself: remove it from env. For the time to stop, set unreadySeconds and shutdownSeconds" $name) }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "hookline.name" . }}
  labels: {{- include "hookline.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels: {{- include "hookline.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "hookline.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      terminationGracePeriodSeconds: {{ add .Values.unreadySeconds .Values.shutdownSeconds 5 }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "hookline.labels" . | nindent 14 }}
      containers:
        - name: hookline
          image: {{ required "set image to the one that you built from the Dockerfile, as registry.example.com/hookline:1" .Values.image | quote }}
          args: [serve]
          ports:
            - name: http
              containerPort: 8080
            - name: cluster
              containerPort: 7946
          envFrom:
            - secretRef:
                name: {{ .Values.secret | quote }}
          env:
            - name: HOOKLINE_CLUSTER_ADVERTISE
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            {{- /* As JSON, a large number keeps its digits, and HOOKLINE_ENDPOINT_DEFAULTS may be written as YAML. */}}
            {{- range $name, $value := merge $own .Values.env }}
            {{- if not (kindIs "invalid" $value) }}
            - name: {{ $name | quote }}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
            {{- end }}
            {{- end }}
          # Nothing answers before the migration has ended, which gets half an hour.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 900
          # Not /readyz: a restart does not mend a database.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          resources: {{ toJson .Values.resources }}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
