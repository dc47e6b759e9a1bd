#!/bin/sh
# Builds a commit from git's history with its own Makefile: build_release.sh COMMIT FOLDER.
set -eu
commit=$1
folder=$2

rm -rf "$folder"
mkdir -p "$folder/build/deps"
git archive "$commit" | tar --extract --touch --directory "$folder"

# Today's downloads serve if the same files pin them. Maven keeps its own in its local repository.
pinned_alike() { cmp -s "scripts/$1" "$folder/scripts/$1"; }
if pinned_alike fetch_native.py && pinned_alike requirements-build.txt; then
  for library in ipp mbedtls; do
    cp -R --link "build/deps/$library" "$folder/build/deps"
    rm "$folder/build/deps/$library/.fetched" # a link, whose time is also that of today's stamp
    touch "$folder/build/deps/$library/.fetched"
  done
fi

# The build's JVMs are short-lived, so the optimising compiler would cost more than it saves.
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 ${JAVA_TOOL_OPTIONS:-}"
if ! MAKEFLAGS='' make -C "$folder" SGX_MODE=VIRTUAL >"$folder/build/log" 2>&1; then
  tail -n 40 "$folder/build/log" >&2
  echo "Commit $commit does not build. See $folder/build/log." >&2
  exit 1
fi
