apiVersion: v2
name: eks-kit-config-map-edit
description: Sets one key of a ConfigMap that something else made.
version: 1.0.0
