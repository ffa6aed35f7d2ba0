# Sourced by the tests' and the benchmark's scripts: fetches Apache Kafka, and starts and stops its servers.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
here=$root/tests/real/kafka
libs=$root/target/real/kafka/libs

fetch_kafka() {
  if ! hash java mvn openssl script 2>/dev/null; then
    apt-get update -qq && apt-get install -y -qq default-jdk-headless maven openssl bsdutils
  fi
  cmp -s "$here/pom.xml" "$libs/pom.xml" && return
  rm -rf "$libs"
  mvn -B -q -f "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$libs"
  cp "$here/pom.xml" "$libs/"
}

# Prints the first of COUNT ports in a row that nothing listens on, below those that the system hands out.
free_ports() {
  local first=$((20000 + RANDOM % 100 * 100)) port
  for ((port = first; port < first + $1; port++)); do
    if grep -qsiE ":$(printf %04x $port) [0-9A-F]+:0000 0A" /proc/net/tcp /proc/net/tcp6; then
      free_ports "$1"
      return
    fi
  done
  echo $first
}

# Ends each server that has a pid file in FOLDER.
stop_servers() {
  local file
  for file in "$1"/*.pid; do
    [ -e "$file" ] && { kill -9 "$(cat "$file")" 2>/dev/null || true; } && rm "$file"
  done
  return 0
}
