enabled: true
installCRDs: dynamic
