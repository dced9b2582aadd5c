#!/bin/bash
# Every answer recorded from Flink CDC, through route_resolve, route_targets and route_explain.
# shellcheck source=test/lib.sh
source test/lib.sh

check "the cases run" psql -Xq -v ON_ERROR_STOP=1 -f test/flink/conformance/conformance.sql

# conforms FILE VERSION COUNT: that many answers were compared, and none differs.
conforms() {
  local counts where="file = '$1' AND version = '$2'"
  counts=$(sql "SELECT (SELECT count(*) FROM answers WHERE $where) || ' answers, ' ||
                       (SELECT count(*) FROM mismatches WHERE $where) || ' wrong'")
  if [[ $counts == "$3 answers, 0 wrong" ]]; then
    pass "$1 on $2: $counts"
  else
    fail "$1 on $2: $counts, of $3 recorded" \
      "$(sql "SELECT report FROM mismatches WHERE $where ORDER BY line, report LIMIT ${SHOW:-5}")"
  fi
}

for file in documented generated; do
  count=$(jq -s 'map(.tables | length) | add' "test/flink/conformance/$file.jsonl")
  for version in 3.0 3.1 3.5 3.6 3.7; do conforms "$file" "$version" "$count"; done
done
for version in 3.5 3.6 3.7; do conforms estate "$version" 2000; done

finish
