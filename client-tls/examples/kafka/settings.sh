#!/bin/sh
# settings.sh CLIENT_FOLDER CONNECT_STRING prints the ZooKeeper lines of a broker's server.properties.
# They hold the key store's password. Kafka's tools read them too, as --zk-tls-config-file.
set -eu
folder=${1:?usage: settings.sh CLIENT_FOLDER CONNECT_STRING}
cat <<END
zookeeper.connect=${2:?usage: settings.sh CLIENT_FOLDER CONNECT_STRING}
zookeeper.set.acl=true
zookeeper.ssl.client.enable=true
zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty
END
# Kafka spells keyStore and trustStore in lower case.
sed -n -e 's/^zookeeper\.ssl\.keyStore/zookeeper.ssl.keystore/p' \
  -e 's/^zookeeper\.ssl\.trustStore/zookeeper.ssl.truststore/p' "$folder/client.properties"
