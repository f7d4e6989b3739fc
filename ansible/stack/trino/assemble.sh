#!/usr/bin/env bash
# Unpacks Trino with the two plugins that it needs, and puts the bundle into the cache.
set -euo pipefail
sources=$(dirname "$(realpath "$0")") staging=$1 destination=$2
cd "$staging/bundle"

# All of it, since the plugins share their jars as hard links.
mkdir "$staging/server" plugin
tar -xzf lib/trino/trino-server-*.tar.gz -C "$staging/server" --strip-components=1
mv "$staging"/server/plugin/{hive,iceberg} plugin/
mv lib/trino/iceberg-spark-runtime-*.jar iceberg-spark.jar
rm -r lib
mv "$staging/server/lib" lib

bash "$sources/../bundle.sh" seal "$staging" "$destination"
