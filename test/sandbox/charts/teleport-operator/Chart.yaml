apiVersion: v2
name: teleport-operator
description: A stand-in, which shares only the names of its values with the real chart.
version: 18.10.1
