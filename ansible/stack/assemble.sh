#!/usr/bin/env bash
# Finishes a downloaded stack and puts it into the cache.
set -euo pipefail
sources=$(dirname "$(realpath "$0")") staging=$1 destination=$2 python=$3
cd "$staging/bundle"

mkdir hive-home python "$staging/classes" "$staging/pig-classes"
tar -xzf lib/hive/*-bin.tar.gz -C hive-home --strip-components=1 --wildcards '*/scripts'
rm lib/hive/*-bin.tar.gz

# Supervisor is pure Python, so a host needs no package of its own.
cp -r "$("$python" -c 'import supervisor; print(supervisor.__path__[0])')" python/

jdk/bin/javac -J-XX:-UsePerfData -XDignore.symbol.file -d "$staging/classes" "$sources"/{BindAgent,BlockCopies,Peers,WebRequests}.java
jdk/bin/jar -J-XX:-UsePerfData cfm bind-agent.jar "$sources/BindAgent.mf" -C "$staging/classes" .
jdk/bin/javac -J-XX:-UsePerfData -proc:none -cp 'lib/pig/*:lib/hadoop/*' -d "$staging/pig-classes" "$sources/HiveText.java"
jdk/bin/jar -J-XX:-UsePerfData cf lib/pig/hive-text.jar -C "$staging/pig-classes" .

bash "$sources/bundle.sh" seal "$staging" "$destination"
