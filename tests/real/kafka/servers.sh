# Sourced by the tests' and the benchmark's scripts: fetches Apache Kafka, and starts and stops its servers.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
here=$root/tests/real/kafka
libs=$root/target/real/kafka/libs

fetch_kafka() {
  if ! hash java mvn openssl script 2>/dev/null; then
    apt-get update -qq && apt-get install -y -qq default-jdk-headless maven openssl bsdutils
  fi
  fetch_jars "$here/pom.xml" "$libs"
}

# fetch_jars POM FOLDER: fills the folder, unless it was filled from the same POM.
fetch_jars() {
  cmp -s "$1" "$2/pom.xml" && return
  rm -rf "$2"
  mvn -B -q -f "$1" dependency:copy-dependencies -DoutputDirectory="$2"
  cp "$1" "$2/"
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

# Gives each NAME a port, in the file `ports` of the working directory.
assign_ports() {
  local port name
  port=$(free_ports $#)
  for name; do echo "$name=$((port++))"; done >ports
}

at() { echo "127.0.0.1:$(sed -n "s/^$1=//p" ports)"; }

# Copies each FILE to the working directory, with its port in the place of each @NAME@.
configure() {
  local file
  for file; do
    sed -f <(sed 's/\(.*\)=\(.*\)/s|@\1@|\2|g/' ports) "$file" >"$(basename "$file")"
  done
}

# Ends each server that has a pid file in FOLDER.
stop_servers() {
  local file
  for file in "$1"/*.pid; do
    [ -e "$file" ] && { kill -9 "$(cat "$file")" 2>/dev/null || true; } && rm "$file"
  done
  return 0
}
