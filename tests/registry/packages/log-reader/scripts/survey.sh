#!/usr/bin/env bash
set -eu
package=$(dirname "$0")/..
mkdir -p "$package/local"
echo "logs: $(find . -name '*.log' | wc -l)" | tee "$package/local/environment.yaml"
