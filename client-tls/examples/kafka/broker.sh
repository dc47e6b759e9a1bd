#!/bin/sh
# CLASSPATH='KAFKA/libs/*' broker.sh CLIENT_FOLDER CONNECT_STRING [--override NAME=VALUE...]
# runs one Kafka 3.9 broker on localhost:9092, with its files in ./kafka-example.
set -eu
umask 077
mkdir -p kafka-example
"$(dirname "$0")/settings.sh" "$@" >kafka-example/server.properties
shift 2
cat >>kafka-example/server.properties <<END
listeners=PLAINTEXT://localhost:9092
log.dirs=kafka-example/logs
offsets.topic.replication.factor=1
END
exec java kafka.Kafka kafka-example/server.properties "$@"
