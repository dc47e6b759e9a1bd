#!/bin/sh
# Writes an archive of the classes that dist's commands load: cache_classes.sh ARCHIVE.
# The tests start hundreds of JVMs, and with the archive each starts in about half the time.
set -eu
archive=$1
if [ -f "$archive" ] && [ -z "$(find dist/lib -name '*.jar' -newer "$archive")" ]; then
  exit 0
fi

lists=$(mktemp -d)
trap 'rm -rf "$lists"' EXIT
SECUREKEEPER_JVM_FLAGS="-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=$lists/%p.txt" \
  python3 scripts/demo.py >/dev/null
# From Java 18 on, each list numbers its classes, and the numbers of two lists would clash.
sed 's/ id: [0-9]*$//' "$lists"/*.txt | awk '!/ id: / && !seen[$0]++' >"$lists/all"
java -Xshare:dump -Xlog:disable -XX:+UseSerialGC -XX:SharedClassListFile="$lists/all" \
  -XX:SharedArchiveFile="$archive" -cp "$(pwd -P)/dist/lib/*"
