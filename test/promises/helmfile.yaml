repositories:
  - { name: charts, url: "https://charts.example.org" }
releases:
  - { name: database, namespace: shop, chart: charts/echo, version: 1.0.0 }
  - { name: web, namespace: shop, chart: charts/echo, version: 1.0.0, needs: [database], values: [{ replicas: 2 }] }
