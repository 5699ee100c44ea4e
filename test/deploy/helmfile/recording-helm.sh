#!/bin/bash
# Stands in for `helm` under helmfile. It installs and downloads nothing. For each release, it records the
# arguments, and has the real Helm merge the values into a chart that prints them.
set -eu
[[ $1 == --kube-context ]] && shift 2
case $1 in
  version) exec "$REAL_HELM" "$@" ;;
  repo | registry | dependency | list | uninstall | delete | plugin) exit 0 ;;
  pull)
    reference=$2
    while (($#)); do
      case $1 in --destination) chart=$2/chart ;; --version) reference+=:$2 ;; esac
      shift
    done
    /bin/mkdir -p "$chart"
    printf 'apiVersion: v2\nname: pulled\nversion: 1.0.0\n' >"$chart/Chart.yaml"
    printf '%s' "$reference" >"$chart/reference"
    ;;
  upgrade)
    record=$(/bin/mktemp -d "$RECORDS/release-XXXXXX")
    printf '%s\0' "$@" >"$record/arguments"
    printf '%s' "$PWD" >"$record/folder"
    values=()
    while (($#)); do
      case $1 in --values | --set | --set-string | --set-file) values+=("$1" "$2") ;; esac
      shift
    done
    "$REAL_HELM" template echo "$ECHO_CHART" "${values[@]}" >"$record/output"
    ;;
  *) echo "The stand-in has no \"helm $1\"." >&2 && exit 1 ;;
esac
