#!/usr/bin/env bash
# Runs a nats-server and three nodes of the demo on loopback, until interrupted. Arguments go to each `tactus demo`.
set -euo pipefail
cd "$(dirname "$0")/.."
dir=${CLUSTER_DIR:-.cache/cluster}
port=${PORT:-8081}
nats_port=${NATS_PORT:-14222}
nats=127.0.0.1:$nats_port

mkdir -p "$dir"
go build -o "$dir" ./cmd/tactus
go build -o "$dir/nats-server" github.com/nats-io/nats-server/v2

# This server is on loopback, so a client that gives no user is the game.
cp cluster/jetstream.conf cluster/accounts.conf "$dir"
printf '%s\n' 'no_auth_user: game' 'include jetstream.conf' 'include accounts.conf' >"$dir/nats.conf"
# Saves that are in NATS's default account move to the game's.
if [ -d "$dir/jetstream/\$G" ] && [ ! -e "$dir/jetstream/game" ]; then
  mv "$dir/jetstream/\$G" "$dir/jetstream/game"
fi

# Each job has a process group of its own, so that Ctrl-C reaches only this script, and NATS outlasts the nodes' last saves.
set -m
: >"$dir/nats.log"
NATS_PASSWORD=unused NATS_DATA="'$dir'" "$dir/nats-server" --config "$dir/nats.conf" --addr 127.0.0.1 --port "$nats_port" --log "$dir/nats.log" &
server=$!
nodes=()
stop() {
  set +m
  if [ ${#nodes[@]} -gt 0 ]; then
    kill "${nodes[@]}" 2>/dev/null || true
    wait "${nodes[@]}" || true
  fi
  kill "$server" 2>/dev/null || true
  wait
}
trap stop EXIT
trap 'exit 0' INT TERM

until grep -q "Server is ready" "$dir/nats.log"; do
  kill -0 "$server" 2>/dev/null || { tail -n 1 "$dir/nats.log" >&2 && exit 1; }
  sleep 0.1
done
for i in 0 1 2; do
  "$dir/tactus" demo --nats "nats://$nats" --addr "127.0.0.1:$((port + i))" --bots 1 "$@" &
  nodes+=($!)
  echo "The node on port $((port + i)) is process $!."
done
echo "NATS is at nats://$nats, with its data in $dir. Kill a node to see another take over. Ctrl-C stops them all."
wait "${nodes[@]}"
