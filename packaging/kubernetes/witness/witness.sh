#!/bin/sh
# Runs a witness, once the folder that the owner has made for it has been moved into the volume.
set -eu
folder=/volumes/witness/securekeeper
[ -d $folder ] || echo "Waiting for the witness's folder at $folder"
until [ -d $folder ]; do sleep 1; done
exec securekeeper witness --dir $folder --listen "$POD_IP:2281"
