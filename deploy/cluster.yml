# Three nodes on one Postgres. Fill in .env as for docker-compose.yml, and run in the project's folder:
#   docker compose --env-file .env -f deploy/cluster.yml up -d
name: hookline-cluster

x-node: &node
  extends:
    file: ../docker-compose.yml
    service: hookline

# Each node listens at its service's name. The cluster port stays on Compose's network.
services:
  node-1:
    <<: *node
    environment:
      HOOKLINE_CLUSTER_LISTEN: node-1:7946
    ports: !override ["127.0.0.1:8081:8080"]

  node-2:
    <<: *node
    environment:
      HOOKLINE_CLUSTER_LISTEN: node-2:7946
    ports: !override ["127.0.0.1:8082:8080"]

  node-3:
    <<: *node
    environment:
      HOOKLINE_CLUSTER_LISTEN: node-3:7946
    ports: !override ["127.0.0.1:8083:8080"]

  postgres:
    extends:
      file: ../docker-compose.yml
      service: postgres

volumes:
  postgres:
