#!/bin/bash
# Runs clang-format, clang-tidy and shellcheck on the files named, or on all.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
test/packages.sh build lint && make --silent generated || exit

if (($# == 0)); then
  mapfile -t files < <(find src test .ci -type f | sort)
else
  files=("$@")
fi

formatted=() compiled=() scripts=()
for file in "${files[@]}"; do
  case $file in
    *.cpp) formatted+=("$file") compiled+=("$file") ;;
    *.h | *.java) formatted+=("$file") ;;
    *.sh) scripts+=("$file") ;;
    *) if head -n 1 "$file" | grep -qE '^#!.*\b(ba)?sh$'; then scripts+=("$file"); fi ;;
  esac
done

# tidy FILE [OPTION...] prints only a failure, in one piece.
tidy() {
  local output
  output=$(clang-tidy --quiet "$@" -- -std=c++20 -Isrc -I.build/generated -Itest -idirafter test/pg/conda \
    -DROUTE_ROUTER_RELEASE='"0"' \
    -isystem "$("${PG_CONFIG:-pg_config}" --includedir-server)" 2>&1) && return
  grep -v 'warnings\? generated\.$' <<<"$output"
  return 1
}

# Most of clang-tidy's time goes to the standard headers, so a folder is first checked as one file.
# That is a copy, not a list of includes, since some checks look only at the main file.
tidy_folder() {
  local joined=.build/lint/${1//\//-}.cpp sources=("$1"/*.cpp) options=() source status=0
  mkdir -p .build/lint && cat "${sources[@]}" >"$joined" || return
  if tidy "$joined" >/dev/null; then
    # One file's use of a name would hide that another's using-declaration is idle.
    mapfile -t sources < <(grep -lE '^ *using [^=]*::[^=]*$' "${sources[@]}")
    options=('--checks=-*,misc-unused-using-decls')
  fi
  for source in "${sources[@]}"; do tidy "$source" "${options[@]}" || status=1; done
  return "$status"
}

tidy_path() { if [[ -d $1 ]]; then tidy_folder "$1"; else tidy "$1"; fi; }
export -f tidy tidy_folder tidy_path

# A finding in a header comes once for each source that includes it.
without_repeats() { awk '/: error: / { repeat = seen[$0]++ } !repeat'; }

# Each folder of src uses only those before it. The last two, the front ends, never use each other.
includes_against_order() {
  local order=(base regex flink tables audit output cli pg) allowed='' folder
  for folder in "${order[@]}"; do
    grep -rnP "^#include \"(?!($allowed$folder)/).*\.h" "src/$folder"
    [[ $folder == cli ]] || allowed+="$folder|"
  done
  find src -mindepth 1 -maxdepth 1 -printf '%f\n' | grep -vxE "${allowed}cli"
}

failed=()
if includes_against_order | grep .; then failed+=(order-of-folders); fi
if ((${#formatted[@]} > 0)); then
  clang-format --dry-run --Werror "${formatted[@]}" || failed+=(clang-format)
fi
if ((${#scripts[@]} > 0)); then
  shellcheck --external-sources --source-path=SCRIPTDIR "${scripts[@]}" || failed+=(shellcheck)
fi
if (($# == 0)); then mapfile -t compiled < <(dirname "${compiled[@]}" | sort -u); fi
if ((${#compiled[@]} > 0)); then
  # shellcheck disable=SC2016 # $1 is the inner shell's.
  printf '%s\0' "${compiled[@]}" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" bash -c 'tidy_path "$1"' - |
    without_repeats || failed+=(clang-tidy)
fi

if ((${#failed[@]} > 0)); then
  echo "lint failed: ${failed[*]}"
  exit 1
fi
echo "lint is clean: ${#formatted[@]} sources, ${#scripts[@]} scripts"
