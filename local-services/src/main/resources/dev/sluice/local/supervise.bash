# Runs a server for as long as standard input stays open, so that it ends with its JVM even after kill -9.
# Arguments: the signal that stops it cleanly, then its command. A line on standard input names another signal.

# Job control gives the server its own process group. Ctrl-C then reaches only the JVM, which drains first.
set -m
clean_stop=$1
shift
"$@" </dev/null &
server=$!
trap '' INT HUP TERM
{
  read -r signal
  kill -"${signal:-$clean_stop}" "$server"
} &
watcher=$!
set +m
wait "$server"
disown "$watcher"
kill -KILL "$watcher"
