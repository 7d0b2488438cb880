apiVersion: 1
providers:
  - name: hookline
    type: file
    options:
      path: /etc/grafana/dashboards
