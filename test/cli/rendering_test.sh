#!/bin/bash
# The reports through a real Markdown reader, and in databases that differ.
# shellcheck source=test/lib.sh
source test/lib.sh

# reports TABLES [PSQL OPTION...]: both, with renames, merges and findings for those tables.
reports() {
  sql "
    SELECT route_report(tables, new, version => '3.7') || route_migration_report(tables, old, new, '3.7', '3.7')
    FROM route_from_yaml('- {source-table: ''(?s)d.\\.*'', sink-table: o.<>, replace-symbol: <>}') AS old,
         route_from_yaml('- {source-table: ''(?s)d.\\.*'', sink-table: o.new_<>, replace-symbol: <>}') AS new,
         (SELECT $1) AS t (tables)" "${@:2}"
}
render() { cmark-gfm --unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes; }
# A name with quotes in it may take several code spans in a message.
tags() { grep -oE '<[^>]*>' | grep -vxE '</?code>'; }

# A report on a hostile name has the structure of one on a plain name, and the name as its text.
named() { reports "ARRAY['d.' || :'name', 'e.' || :'name']" -v name="$1" | render; }
plain=$(named plain)
expect_contains "the reports are rendered" "<table>" "$(tags <<<"$plain")"
while IFS= read -r name; do
  html=$(named "$name")
  expect_eq "$name adds no markup" "$(tags <<<"$plain")" "$(tags <<<"$html")"
  text=$(sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g' <<<"$name")
  expect_contains "$name is whole in a cell" "<td><code>o.new_$text</code></td>" "$html"
  labels=$(sed -n '/language-mermaid/,/<\/pre>/s/^  [tod][0-9_]*\[&quot;\(.*\)&quot;\].*/\1/p' <<<"$html")
  expect_eq "$name has its seven nodes in the diagrams" 7 "$(grep -c . <<<"$labels")"
  expect_eq "$name leaves only numbered characters in them" "" \
    "$(sed -E 's/#[0-9]+;|&lt;br&gt;warning: [a-z ]+$//g' <<<"$labels" | LC_ALL=C tr -d 'a-zA-Z0-9._ \n\200-\377-')"
done <<'NAMES'
a|b
a\|b
<b>x
<!-- x
`a`
a```b
**a** _b_ ~~c~~
[a](b) ![c](d) [^e]
a"] --> x["b
x" <b>y</b> "z
&amp; &#60; #35;
a@b http://c
$$x$$ %%{init}%%
库表\
NAMES
expect_eq "a line break adds no markup" "$(tags <<<"$plain")" "$(named $'a\n\n# b\r- c' | tags)"

# The same bytes everywhere. These names sort differently in UTF-8, in EUC_CN and in a dictionary.
names="'{d.阿,d.波,d.中,d.a,d.B,d._c,d.t_10,d.t_2,e.阿,e.波,e.中,e.a,e.B,e._c}'::text[]"
report=$(reports "$names")
expect_contains "the names are there" '中' "$report"
expect_eq "in another order, with repeats and blanks" "$report" \
  "$(reports "ARRAY(SELECT n FROM unnest($names || $names || '{NULL,\" \"}'::text[]) AS n ORDER BY md5(n))")"
expect_eq "with other planner settings" "$report" \
  "$(PGOPTIONS='-c enable_hashagg=off -c enable_hashjoin=off -c work_mem=64kB -c parallel_setup_cost=0' reports "$names")"
options=("ENCODING 'EUC_CN'" "ENCODING 'SQL_ASCII'")
if has_icu && (($(sql 'SHOW server_version_num') >= 150000)); then
  options+=("LOCALE_PROVIDER icu ICU_LOCALE 'zh'")
fi
for option in "${options[@]}"; do
  sql "CREATE DATABASE rendering_other TEMPLATE template0 $option"
  sql 'CREATE EXTENSION route_router' -d rendering_other
  expect_eq "with $option" "$report" "$(reports "$names" -d rendering_other)"
  sql 'DROP DATABASE rendering_other'
done
finish
