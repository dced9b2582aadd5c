# shellcheck shell=bash
# Earlier releases of the extension, from git's history.
#
#   stage_releases   starts a server on which each of RELEASES can be created
#   created VERSION  prints the SQL that creates it, as a user of that release has it

# shellcheck source=test/lib.sh
source test/lib.sh

RELEASES=(0.1.0 0.2.0)
declare -A install_scripts=(
  [0.1.0]=791c51a:src/extension/released/route_router--0.1.0.sql
  [0.2.0]=ab341bc:src/extension/released/route_router--0.2.0.sql
)

# A private function of a release may name a symbol that today's library lacks. PostgreSQL would not
# create it, so it borrows another symbol, and `created` then gives it back its own.
stage_releases() {
  local release
  stage_extension && server_start "$STAGE_BINDIR" || exit
  SCRIPTS=$STAGE$("$PG_CONFIG" --sharedir)/extension/route_router
  for release in "${RELEASES[@]}"; do
    if ! git show "${install_scripts[$release]}" >"$SCRIPTS--$release.sql" 2>/dev/null; then
      not_run "earlier releases, as this copy lacks git's history"
      RELEASES=()
      return
    fi
    sed -i "/'route_registry'/! s/'MODULE_PATHNAME', '\w*'/'MODULE_PATHNAME', 'route_registry'/" \
      "$SCRIPTS--$release.sql"
  done
}

created() {
  echo "CREATE EXTENSION route_router VERSION '$1';
        UPDATE pg_proc SET prosrc = substr(proname, 2) WHERE prosrc = 'route_registry'"
}
