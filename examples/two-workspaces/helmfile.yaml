environments:
  default:
    values:
      - replicas: 1
  production:
    values:
      - replicas: 2
---
helmDefaults:
  wait: true

templates:
  exampleApp:
    chart: ./charts/example-app
    namespace: example
    labels:
      appName: exampleApp
    values:
      - values/example-app.yaml.gotmpl

releases:
  - name: api
    inherit:
      - template: exampleApp

  - name: web
    inherit:
      - template: exampleApp
    needs:
      - api
    set:
      - name: greeting
        value: Hello, world

  # Another team's release. It is not selected, so its hook is no error.
  - name: reports
    namespace: reports
    chart: ./charts/example-app
    labels:
      appName: reports
    hooks:
      - events: [presync]
        command: ./migrate.sh
