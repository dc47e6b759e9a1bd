#!/bin/sh
# Keeps this pod's copy of the shared folder in step with the repository.
set -eu
owner=/volumes/keys/owner
if [ ! -d $owner ]; then
  rm -rf $owner.new
  git clone --quiet "$REPOSITORY" $owner.new
  mv $owner.new $owner
fi
while true; do
  securekeeper-sync $owner || echo "Trying again in half a minute"
  sleep 30
done
