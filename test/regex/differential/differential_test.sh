#!/bin/bash
# The regex layer against the JDK's java.util.regex. PATTERNS and SEED choose the random cases;
# STRIDE=1 compares every named class rather than a sample. VERBOSE=1 shows the counts.
# shellcheck source=test/lib.sh
source test/lib.sh

# The product follows Java 17, and a machine may have others too.
jdk=$(compgen -G '/usr/lib/jvm/java-17-*/bin/javac' | head -n 1)
PATH=${jdk:+${jdk%/*}:}$PATH

# shellcheck disable=SC2317 # Called through check.
compare() { java -cp "$SCRATCH" Oracle "$@" | .build/compare; }

check "the checker builds" project_make .build/compare
check "the oracle builds" javac -Xlint:all,-serial -Werror -d "$SCRATCH" test/regex/differential/*.java

check "random patterns agree" compare cases "${SEED:-1}" "${PATTERNS:-20000}"
echo "$OUTPUT"
expect_contains "some of them match" "match agrees: yes" "$OUTPUT"
check "named classes and case folding agree" compare sets "${STRIDE:-41}"
echo "$OUTPUT"
expect_contains "some of them were compared" "set agrees" "$OUTPUT"

printf 'pattern x61 0 0\ntext x61 x x no\nend\n' >"$SCRATCH/wrong"
expect_status "a wrong answer is noticed" 1 .build/compare <"$SCRATCH/wrong"
finish
