#!/bin/bash
# The examples on the pages of the findings do what they say. Also what the command says of itself:
# --describe, --release and the manual page.
# shellcheck source=test/lib.sh
source test/lib.sh

codes=$(sql 'SELECT code FROM route_finding_codes')

# play CODE HALF ARGUMENTS: runs one command of an example, among that example's files.
play() {
  local arguments rows status=0 severities
  read -ra arguments <<<"$3"
  rows=$(env -C "$SCRATCH/$1" route-audit "${arguments[@]}" --format csv --fail-on warning 2>&1) ||
    status=$?
  severities=$(grep -oP "^\w+(?=,$1,)" <<<"$rows")
  if [[ $2 == Good ]]; then
    expect_eq "$1: the good example is clean, and lacks the code" "0 " "$status $severities"
  elif [[ -n $severities ]] && ((status < 2)); then
    pass "$1: the bad example gives the code"
  else
    fail "$1: the bad example gives the code" "$rows"
  fi
  played+=("$1 $2")
}

code='' half='' file='' played=() live=()
while IFS= read -r line; do
  case $line in
    '# '[a-z]*[a-z]) code=${line#'# '} && mkdir "$SCRATCH/$code" ;;
    Bad: | Good:) half=${line%:} ;;
    'Bad, on a live server:') live+=("$code") ;;
    '```'*) file='' ;;
    '$ cat '*) file=$SCRATCH/$code/${line#'$ cat '} && : >"$file" ;;
    '$ route-audit '*) [[ " ${live[*]} " == *" $code "* ]] || play "$code" "$half" "${line#'$ route-audit '}" ;;
    *) [[ -z $file ]] || printf '%s\n' "$line" >>"$file" ;;
  esac
done < <(cat docs/findings/*.md)

for code in "${live[@]}"; do
  check "$code: a live suite has the code" grep -rqw "$code" test/tables/live
  played+=("$code Bad" "$code Good")
done
expect_eq "every code has both examples" "$(awk '{ print $0, "Bad"; print $0, "Good" }' <<<"$codes" | sort)" \
  "$(printf '%s\n' "${played[@]}" | sort)"

# --describe
check "--describe takes a code as people type it" route-audit --describe ' Unrouted'
expect_eq "and gives its page" "$(<docs/findings/unrouted.md)" "$OUTPUT"
expect_eq "also after =" "$OUTPUT" "$(route-audit --describe=unrouted)"
expect_eq "all gives every page" "$codes" "$(route-audit --describe all | grep -oP '^# \K[a-z_]+$')"
expect_eq "without a code, it lists them all with their summaries" \
  "$(sql "SELECT code || ' ' || summary FROM route_finding_codes" | sort)" \
  "$(route-audit --describe | sed -n 's/^  \(\w*\) */\1 /p' | sort)"
while read -r typed meant; do
  expect_status "--describe $typed is refused" 2 route-audit --describe "$typed"
  expect_contains "and gets a suggestion" "Did you mean $meant?" "$OUTPUT"
done <<'NAMES'
unruoted unrouted
key-collision key_collision
collision key_collision or sink_collision
NAMES
expect_status "a URL is no code" 2 route-audit --describe mysql://cdc:hunter2@localhost
expect_eq "and is not repeated" "" "$(grep hunter <<<"$OUTPUT")"

# --release
release=$(sql "SELECT extversion FROM pg_extension WHERE extname = 'route_router'")
for option in --release -V; do
  check "$option" route-audit "$option"
  expect_eq "$option is the extension's" "route-audit (route_router) $release" "$OUTPUT"
done
expect_status "--version needs a value" 2 route-audit --version
expect_contains "and points to --release" "route-audit --release" "$OUTPUT"

# The manual page
check "make install-command" project_make install-command DESTDIR="$SCRATCH/root" PREFIX=/usr
manual=$(sed 's/\\-/-/g' "$SCRATCH/root/usr/share/man/man1/route-audit.1")
expect_contains "the manual page names the release" "route_router $release" "$manual"
expect_eq "and has an item for each option of --help" \
  "$(route-audit --help | grep -oP '^  (-\w, )?\K--[a-z-]+')" \
  "$(sed -n '/^\.TP$/{n;p}' <<<"$manual" | grep -oP '^\\fB(-\w\\fR, \\fB)?\K--[a-z-]+')"
finish
