#!/bin/sh
# Builds the enclaves again in another folder, and fails unless they measure the same as dist's.
set -eu
other=$(mktemp -d)
trap 'rm -rf "$other"' EXIT
git ls-files --cached --others --exclude-standard -z | xargs -0 cp --parents --preserve=timestamps -t "$other"
mkdir "$other/build"
cp -R --preserve=timestamps build/deps "$other/build" # downloads only; nothing in it was compiled here
make --silent -C "$other" native >/dev/null
dist/bin/securekeeper measure | tee "$other/expected"
dist/bin/securekeeper measure "$other/dist/lib/native" | diff "$other/expected" -
echo "A clean build in another folder has the same measurements."
