#!/usr/bin/env bash
# Keeps output/aggregator.db and output/run.log on the branch `database`, encrypted with
# DATABASE_KEY. Caches and artifacts expire, and a branch does not. It has one commit, so it
# does not grow from week to week.
set -euo pipefail

branch=refs/heads/database
# The commit that output/ came from, so that a save never overwrites one that it has not seen.
base=output/.restored-from

fail() {
    echo "error: $*" >&2
    exit 1
}

with_key() {
    gpg --quiet --batch --no-symkey-cache --pinentry-mode loopback --passphrase-fd 3 "$@" \
        3<<< "$DATABASE_KEY"
}

start() {
    [ -z "$saved" ] || fail "there is a database already. To give it up, delete the branch 'database'"
    mkdir -p output
}

restore() {
    [ -n "$saved" ] || fail "there is no branch 'database'. Save a backup to it, or start a new directory"
    [ ! -e output ] || fail "output/ is in the way: save it or move it"
    git fetch --quiet origin "$branch"
    git archive FETCH_HEAD | tar -x -C "$work"
    cat "$work"/part-* | with_key --decrypt > "$work/plain.tar" ||
        fail "DATABASE_KEY is wrong, or the saved database is damaged"
    mkdir output
    tar -x -f "$work/plain.tar" -C output
    git rev-parse FETCH_HEAD > "$base"
}

save() {
    [ -s output/aggregator.db ] || fail "there is no output/aggregator.db to save"
    [ -z "$saved" ] || [ "$saved" = "$(cat "$base" 2> /dev/null)" ] ||
        fail "the branch 'database' has changed since output/ was restored, and is left as it is"
    sqlite3 output/aggregator.db ".backup '$work/aggregator.db'"
    [ "$(sqlite3 "$work/aggregator.db" 'PRAGMA quick_check')" = ok ] ||
        fail "the database is damaged, so the saved one is left as it is"
    touch output/run.log
    tail -n 2000 output/run.log > "$work/run.log"
    # In parts, since GitHub refuses a file over 100 MB.
    tar -c -C "$work" aggregator.db run.log | with_key --symmetric --cipher-algo AES256 |
        split -b 45m - "$work/part-"
    tree=$(for part in "$work"/part-*; do
        printf '100644 blob %s\t%s\n' "$(git hash-object -w --no-filters "$part")" "${part##*/}"
    done | git mktree)
    commit=$(git -c user.name=Aggregator -c user.email= commit-tree -m "Save the database" "$tree")
    git push --quiet --force-with-lease="$branch:$saved" origin "$commit:$branch"
    echo "$commit" > "$base"
}

[[ $# = 1 && $1 =~ ^(start|restore|save)$ ]] || fail "usage: database.sh start|restore|save"
DATABASE_KEY=${DATABASE_KEY-}
# Anyone may have the encrypted file, and all the time that they like for guessing.
[ ${#DATABASE_KEY} -ge 32 ] || fail "DATABASE_KEY must be 32 characters or more: openssl rand -hex 24"
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
saved=$(git ls-remote origin "$branch" | cut -f 1)
case $1 in
    start) start ;;
    restore) restore ;;
    save) save ;;
esac
