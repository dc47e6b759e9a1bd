#!/bin/sh
# Starts the replica of one pod. The pod securekeeper-0 is server.1, and so on.
set -eu
config=$(dirname "$0")/zoo.cfg
data=$(sed -n 's/^[[:space:]]*dataDir[[:space:]]*=[[:space:]]*//p' "$config" | tail -n 1 | tr -d '\r ')
id=$((${POD_NAME##*-} + 1))

if ! grep -q "^[[:space:]]*server\.${id}[[:space:]]*=" "$config"; then
  echo "zoo.cfg has no line server.$id for $POD_NAME. Add it before you add a pod." >&2
  exit 1
fi
mkdir -p "${data:?zoo.cfg has no line dataDir}"
if [ ! -s "$data/myid" ]; then
  echo "$id" >"$data/myid"
elif [ "$(cat "$data/myid")" != "$id" ]; then
  echo "$data/myid is not $id, so this is not the volume of $POD_NAME." >&2
  exit 1
fi
exec securekeeper server "$config"
