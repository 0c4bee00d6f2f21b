#!/usr/bin/env bash
set -eu
last=$(tail -n 1 "$1")
echo "$last" > "$1"
