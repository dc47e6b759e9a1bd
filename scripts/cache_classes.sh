#!/bin/sh
# Writes an archive of the classes that dist's commands load: cache_classes.sh ARCHIVE.
# The tests start hundreds of JVMs, and with the archive each starts in about half the time.
set -eu
archive=$1
with_dist() { "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$(pwd -P)/dist/lib/*" "$@"; }

# The JVM refuses an archive that is missing, or that was made for other jars or by another JVM.
if with_dist -Xshare:on -XX:SharedArchiveFile="$archive" -version >/dev/null 2>&1; then
  exit 0
fi

rm -f "$archive"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
SECUREKEEPER_JVM_FLAGS="-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=$work/%p.list" \
  python3 scripts/demo.py >"$work/log" 2>&1 || {
  cat "$work/log"
  echo "The demo failed, so the tests run without an archive of classes."
  exit 0
}
# Newer JVMs number the classes of each list, and the numbers of two lists would clash.
sed 's/ id: [0-9]*$//' "$work"/*.list | awk '!/ id: / && !seen[$0]++' >"$work/all"
with_dist -Xshare:dump -XX:+UseSerialGC -XX:SharedClassListFile="$work/all" \
  -XX:SharedArchiveFile="$work/archive" >"$work/log" 2>&1 || {
  tail "$work/log" >&2
  exit 1
}
mv "$work/archive" "$archive"
