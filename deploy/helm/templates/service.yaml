apiVersion: v1
kind: Service
metadata:
  name: {{ include "hookline.name" . }}
  labels: {{- include "hookline.labels" . | nindent 4 }}
spec:
  selector: {{- include "hookline.labels" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
