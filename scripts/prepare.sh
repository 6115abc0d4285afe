#!/bin/sh
# For a global install from git, npm links its temporary clone into place, deletes the clone and reports success.
case $PWD in
"$npm_config_cache"/*)
  if [ "$npm_config_global_prefix/lib/node_modules/$npm_package_name" -ef . ]; then
    echo 'To install surf from git, add --install-links: npm install --global --install-links URL' >&2
    exit 1
  fi
  ;;
esac
exec npm run -s build
