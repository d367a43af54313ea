#!/bin/sh
# Runs a private MariaDB or PostgreSQL server on a loopback port, in a temporary folder.
#
#   private-database.sh mariadb|postgres PORT
#
# It prints "ready", and then creates a database for each line of standard input and echoes the
# line. When standard input ends it stops the server and removes the folder. The user is
# "zoneline", with no password. Commits are durable, as they are by default.
set -eu
backend=$1 port=$2
folder=$(mktemp -d)
cd "$folder"
PATH=$PATH:/usr/sbin:$(printf '%s:' /usr/lib/postgresql/*/bin)
trap 'stop >/dev/null 2>&1 || true; wait; cd /; rm -rf "$folder"' EXIT
trap 'exit 1' INT TERM PIPE

case $backend in
mariadb)
    set -- --no-defaults --datadir="$folder/data" --user="$(id -un)"
    mariadb-install-db "$@" --auth-root-authentication-method=normal --skip-test-db >log 2>&1 || { cat log >&2; exit 1; }
    mariadbd "$@" --port="$port" --bind-address=127.0.0.1 --socket="$folder/socket" --max-connections=500 >log 2>&1 </dev/null &
    server=$!
    stop() { kill -KILL "$server"; }
    sql() { mariadb --no-defaults --socket="$folder/socket" --user=root --execute="$1"; }
    until sql "CREATE USER zoneline@localhost; GRANT ALL ON *.* TO zoneline@localhost" 2>/dev/null; do
        kill -0 "$server" || { cat log >&2; exit 1; }
        sleep 0.05
    done
    ;;
postgres)
    # PostgreSQL refuses to run as root.
    as_owner() { if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$@"; else "$@"; fi; }
    stop() { as_owner pg_ctl --pgdata=data --mode=immediate stop; }
    sql() { psql --quiet --no-psqlrc --host=127.0.0.1 --port="$port" --username=zoneline --dbname=postgres --command="$1"; }
    [ "$(id -u)" != 0 ] || chown postgres .
    as_owner initdb --pgdata=data --username=zoneline --auth=trust --encoding=UTF8 --locale=C --no-sync >/dev/null
    as_owner pg_ctl --pgdata=data --log=log --wait start --options="-p $port -h 127.0.0.1 -k $folder -N 300" >/dev/null </dev/null || { cat log >&2; exit 1; }
    ;;
*)
    echo "usage: $0 mariadb|postgres PORT" >&2
    exit 2
    ;;
esac

echo ready
while read -r name; do
    sql "CREATE DATABASE $name" </dev/null
    echo "$name"
done
