apiVersion: v2
name: sluice
description: Bulk actions and device values on PostgreSQL and Redis
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.25.0-0"
