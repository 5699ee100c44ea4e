apiVersion: v2
name: cert-manager
description: Stands in for cert-manager's chart, with the values that this library sets.
version: v1.21.1
appVersion: v1.21.1
