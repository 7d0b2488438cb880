# Required: the image that you built from the Dockerfile, with its tag.
image: ""
imagePullSecrets: []

# A Secret that you make, with HOOKLINE_DATABASE_URL, HOOKLINE_API_KEY and HOOKLINE_ENCRYPTION_KEY.
# Each of its keys becomes a variable, so HOOKLINE_METRICS_KEY and HOOKLINE_OUTBOX_URL go there too.
secret: hookline

# Other settings, such as HOOKLINE_PUBLIC_URL: https://hooks.example.com
env: {}

replicas: 2

# A stopping pod serves on for the first, while it is taken out of the Service, and then waits for its
# requests in flight for up to the second. Kubernetes allows it both, and five seconds more.
unreadySeconds: 7
shutdownSeconds: 35

resources:
  requests:
    cpu: 250m
    memory: 1Gi

podAnnotations: {}
