#!/bin/sh
# Checks that surf can reach a browser, and names the fix for whatever is wrong. It sends no prompt.
set -eu
surf="$(dirname "$0")/run.sh"
# Only `surf skills install` writes that script. Pi reads this folder in the package itself.
[ -x "$surf" ] || surf="$(dirname "$0")/../../dist/cli.cjs"

"$surf" up >/dev/null || true
"$surf" doctor
"$surf" tab.list >/dev/null
if [ -n "${SURF_WEBGPT_SANITY_TAB_ID:-}" ]; then
  "$surf" webgpt.tab-id-background-sanity --tab-id "$SURF_WEBGPT_SANITY_TAB_ID"
fi
echo 'All checks passed.'
