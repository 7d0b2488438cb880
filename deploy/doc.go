// Package deploy has no code. Its tests check the files beside it against the real programs: the
// Helm chart, the systemd unit, and what the observability profile of docker-compose.yml mounts.
package deploy
