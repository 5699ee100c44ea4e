apiVersion: v2
name: example-app
description: A web server with a greeting and a secret
version: 0.1.0
