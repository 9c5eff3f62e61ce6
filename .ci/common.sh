# Shared by the install checks, which set $root. They work in a folder that is removed at the end.
work=$(mktemp -d)
trap 'kill -- "-${server:-}" 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
mkdir clone
git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C clone -x

# Starts a server, and asks it for the page and for an answer of the Compare module.
check_server() {
  : >server.log
  setsid "$@" >server.log &
  server=$!
  until grep -q "is ready" server.log; do kill -0 $server; sleep 0.5; done
  python3 "$root/.ci/check_page.py" "$(grep -o 'http://[^ ]*' server.log | tail -n 1)"
  kill -- -$server
  server=
}
