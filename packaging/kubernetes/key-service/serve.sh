#!/bin/sh
# Makes this pod's identity, and serves once the folder has been cloned and its charter has that identity.
set -eu
home=/volumes/keys
[ -d $home/service ] || securekeeper service new "$POD_NAME" --out $home/service
echo "Waiting for a charter with the key service in $home/service/service.pem"
fingerprint=$(grep -v -e ----- $home/service/service.pem | base64 -d | sha256sum | cut -c 1-64)
until securekeeper charter show --owner $home/owner 2>/dev/null | grep -q "sha256:$fingerprint"; do
  sleep 5
done
exec securekeeper serve --owner $home/owner --dir $home/service \
  --listen "$POD_IP:2381" --probes "$POD_IP:8082"
