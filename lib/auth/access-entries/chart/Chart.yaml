apiVersion: v2
name: wait
description: Renders nothing, and takes until a deadline to do so.
version: 1.0.0
