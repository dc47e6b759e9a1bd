#!/bin/sh
# Keeps the replicas provisioned, once the owner's folder has been moved into the volume.
set -eu
owner=/volumes/owner/securekeeper
[ -d $owner ] || echo "Waiting for the owner's folder at $owner"
until [ -d $owner ]; do sleep 1; done

domain=$NAMESPACE.svc
exec securekeeper provision --watch --owner $owner --name "securekeeper-client.$domain" \
  "securekeeper-0.securekeeper.$domain:2181" \
  "securekeeper-1.securekeeper.$domain:2181" \
  "securekeeper-2.securekeeper.$domain:2181"
