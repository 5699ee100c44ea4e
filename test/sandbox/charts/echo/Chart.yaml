apiVersion: v2
name: echo
description: Writes the values that it was given into a ConfigMap named after the release.
version: 1.0.0
