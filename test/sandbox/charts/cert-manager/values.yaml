global:
  priorityClassName: ""
crds:
  enabled: false
  keep: true
featureGates: ""
clusterResourceNamespace: ""
image: { repository: quay.io/jetstack/cert-manager-controller }
webhook:
  image: { repository: quay.io/jetstack/cert-manager-webhook }
  securePort: 10250
cainjector:
  image: { repository: quay.io/jetstack/cert-manager-cainjector }
acmesolver:
  image: { repository: quay.io/jetstack/cert-manager-acmesolver }
startupapicheck:
  image: { repository: quay.io/jetstack/cert-manager-startupapicheck }
