// Package deploy has no code. Its tests check the files beside it, which the
// observability profile of docker-compose.yml mounts, against the real programs.
package deploy
