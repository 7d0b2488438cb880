global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: hookline
    authorization:
      credentials_file: /run/secrets/hookline_metrics_key
    static_configs:
      # List each node, never a load balancer: counters are per node.
      - targets: ["hookline:8080"]
