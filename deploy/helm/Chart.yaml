apiVersion: v2
name: hookline
description: A webhook delivery engine on your own PostgreSQL
type: application
version: 0.1.0
