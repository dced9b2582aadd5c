# Turns docs/findings.md and the pages beside it into C++, for registry.h. With what=codes it gives
# `CODE(name, severities...)` for each page, and with what=pages each file as a string literal.
what == "codes" && FNR == 1 { name = $2 }
what == "codes" && FNR == 3 && split($0, parts, /\*\*|\.\*\*/) > 2 {
  count = split(parts[2], severities, " or ")
  printf "CODE(%s", name
  for (i = 1; i <= count; ++i)
    printf ", Severity::k%s%s", toupper(substr(severities[i], 1, 1)), substr(severities[i], 2)
  print ")"
}

what == "pages" && FNR == 1 { printf "%sR\"page(", NR == 1 ? "" : ")page\",\n" }
what == "pages" { print }
END { if (what == "pages") print ")page\"" }
