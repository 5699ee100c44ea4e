apiVersion: v2
name: wait
description: Takes until a deadline to render, and installs nothing.
version: 1.0.0
