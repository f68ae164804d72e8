#!/bin/sh
# Usage: conda-forge.sh FOLDER ARGUMENT...   Installs conda-forge's packages in a new folder.
set -eu

if ! command -v micromamba >/dev/null; then
    echo "These tests get other Pythons with micromamba, which is not on your PATH." >&2
    echo "Install it as Mamba's manual says, or with: brew install micromamba, or conda install micromamba" >&2
    exit 1
fi

folder="$PWD/$1"
shift
for _ in 1 2 3; do
    rm -rf "$folder"
    timeout 300 micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        "$@" </dev/null && exit 0
done
rm -rf "$folder"
exit 1
