apiVersion: v2
name: aws-auth
description: Merges one owner's entries into the live aws-auth ConfigMap.
version: 1.0.0
