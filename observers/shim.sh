#!/bin/sh
# Stands first on PATH under a program's name, where a variable cannot do the job, and then becomes that program.
name=${0##*/}
observers=${0%/*/*}

others=
rest=$PATH:
while [ -n "$rest" ]; do
  case ${rest%%:*} in "$observers"/*) ;; *) others=$others${rest%%:*}: ;; esac
  rest=${rest#*:}
done
others=${others%:}
program=$(PATH=$others command -v "$name") || program=$name

# `bun run` keeps the shims for its script, unless a version manager has handed the call back to us.
if [ "$name" != bun ] || [ "$program" = bun ] || [ "$OPENCODE_ULTRA_SHIM" = $$ ]; then PATH=$others; fi
export OPENCODE_ULTRA_SHIM=$$
case $OPENCODE_ULTRA_INSIDE in *"$observers"*) exec "$program" "$@" ;; esac

claim() {
  PATH=$others
  export OPENCODE_ULTRA_INSIDE="$OPENCODE_ULTRA_INSIDE$observers"
}

case "$name $1" in
  "go test")
    # Not in GOFLAGS, which would hide `go env -w`, and which Makefiles pass to `go build`.
    claim
    shift
    case $1 in
      -C) folder=$2 && shift 2 && exec "$program" test -C "$folder" -v -count=1 "$@" ;;
      -C=*) folder=$1 && shift && exec "$program" test "$folder" -v -count=1 "$@" ;;
    esac
    exec "$program" test -v -count=1 "$@"
    ;;
  "cargo test") claim ;;
  "bun test")
    # Not in BUN_OPTIONS, where all packages of a monorepo would write one file.
    claim
    shift
    report=$observers/records/$$.xml
    previous=
    for argument; do
      case $argument in --reporter-outfile=*) own=${argument#*=} ;; esac
      [ "$previous" = --reporter-outfile ] && own=$argument
      previous=$argument
    done
    [ -n "$own" ] || own=$(sed -n "s/^[a-z. ]*junit *= *[\"']\([^\"']*\).*/\1/p" bunfig.toml 2>/dev/null)
    printf '%s\n%s' "$(pwd -P)" "${own:-$report}" 2>/dev/null >"$observers/records/$$.bun" || exec "$program" test "$@"
    [ -n "$own" ] || set -- --reporter=junit --reporter-outfile="$report" "$@"
    exec "$program" test --preload "$observers/bun.mjs" "$@"
    ;;
  go\ * | cargo\ * | bun\ *) ;;
  *)
    case $NODE_OPTIONS in *"$observers"*) ;; *) export NODE_OPTIONS="--require \"$observers/preload.cjs\" $NODE_OPTIONS" ;; esac
    case $PYTHONPATH in *"$observers"*) ;; *) export PYTHONPATH="$observers/python${PYTHONPATH:+:$PYTHONPATH}" ;; esac
    ;;
esac
exec "$program" "$@"
