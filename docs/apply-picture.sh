#!/usr/bin/env bash
# Makes the README's picture, docs/apply.svg, from three moments of one real apply in a terminal.
#
#   apply-picture.sh [EXECUTABLE]   needs tmux, and uses target/debug/reconcile unless told otherwise
set -euo pipefail
docs=$(cd "$(dirname "$0")" && pwd)
executable=$(realpath "${1:-$docs/../target/debug/reconcile}")
columns=98

work=$(mktemp -d)
terminal() { tmux -u -f /dev/null -S "$work/tmux" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT
cp -r "$docs/scenarios/flapping-connector/." "$work"
ln -s "$executable" "$work/reconcile"

# moment CAPTION FIRST LAST: waits for a line that fits LAST, and prints the screen from FIRST to there.
moment() {
  local screen
  until screen=$(terminal capture-pane -e -p) && grep -q "$3" <<<"$screen"; do
    ((SECONDS < 60)) || { printf 'the screen never showed "%s":\n%s\n' "$3" "$screen" >&2; exit 1; }
    sleep 0.02
  done
  printf '\f%s\n' "$1"
  sed -n "/$2/,/$3/p" <<<"$screen"
}

terminal new-session -d -x $columns -y 40 -c "$work" \
  env -i LANG=C.UTF-8 TERM=xterm-256color PATH="$work" PS1='$ ' "$BASH" --norc
until terminal capture-pane -p | grep -q '^\$'; do sleep 0.02; done
terminal send-keys 'reconcile apply --yes --sandbox --scenario scenario.yaml' Enter
{
  moment 'A new connector starts, and then fails. The apply keeps waiting.' '^\$ reconcile' 'FAILED.*([78]m'
  moment 'It heals five minutes later, and has to stay healthy for three more.' '0\/1 done' 'RUNNING'
  moment 'Nothing was deleted or created twice.' 'RESULT' 'm1 done'
} >"$work/moments"

# Each caption becomes a bar, and each run of text between two colour codes a span.
awk -v width=$((columns * 8 + 32)) '
  BEGIN { split("#ff7b72 #7ee787 #e3b341 #79c0ff #d2a8ff #76e3ea", palette) }
  function escaped(text) { gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text); return text }
  function take(codes,   list, count, i) {
    count = split(codes == "" ? "0" : codes, list, ";")
    for (i = 1; i <= count; i++) {
      if (list[i] == 0) weight = faint = ""
      if (list[i] == 0 || list[i] == 39) colour = ""
      if (list[i] == 1) weight = " font-weight=\"bold\""
      if (list[i] == 2) faint = " fill-opacity=\".6\""
      if ((list[i] - 30) in palette) colour = " fill=\"" palette[list[i] - 30] "\""
    }
  }
  /^\f/ {
    take(""); if (y) y += 14
    body = body sprintf("<rect y=\"%d\" width=\"100%%\" height=\"28\" fill=\"#30363d\"/>\n", y)
    body = body sprintf("<text x=\"16\" y=\"%d\" font-family=\"sans-serif\">%s</text>\n", y + 19, escaped(substr($0, 2)))
    y += 32; next
  }
  {
    y += 18; spans = ""; count = split($0, parts, /\033\[/)
    for (i = 1; i <= count; i++) {
      if (i > 1) { end = index(parts[i], "m"); take(substr(parts[i], 1, end - 1)); parts[i] = substr(parts[i], end + 1) }
      if (parts[i] != "") spans = spans "<tspan" colour weight faint ">" escaped(parts[i]) "</tspan>"
    }
    if (spans != "") body = body sprintf("<text x=\"16\" y=\"%d\" xml:space=\"preserve\">%s</text>\n", y, spans)
  }
  END {
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\"", width, y + 14, width, y + 14
    print " fill=\"#e6edf3\" font-size=\"13\" font-family=\"Menlo, Consolas, DejaVu Sans Mono, monospace\">"
    printf "<rect width=\"100%%\" height=\"100%%\" fill=\"#0d1117\"/>\n%s</svg>\n", body
  }
' "$work/moments" >"$docs/apply.svg"
