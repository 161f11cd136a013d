#!/usr/bin/env bash
# With each Python that is named, install seospider from a bundle and from a git URL, as a user would.
# Then crawl and search. The bundle is installed and used where there is no network but loopback.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use() {
    mkdir site
    echo '<meta charset=utf-8><title>奖学金申请办法</title><p>请在九月提交申请表。逾期不再受理。<p>See the form. Then sign it.' > site/index.html
    venv/bin/python -m http.server 8080 --bind 127.0.0.1 --directory site &>/dev/null &
    trap "kill $!" EXIT
    until (: </dev/tcp/127.0.0.1/8080) 2>/dev/null; do sleep 0.1; done
    venv/bin/seospider crawl batch -a seeds=http://127.0.0.1:8080/ 2>errors
    venv/bin/seospider search 奖学金 2>>errors | grep -q 申请办法
    venv/bin/seospider audit --html report.html >/dev/null 2>>errors
    ! grep . errors
}
export -f use
offline() { unshare --map-root-user --net bash -euo pipefail -c "ip link set lo up; $1"; }

for python in "$@"; do
    version=$("$python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
    bundle=$("$root/.venv/bin/python" "$root/scripts/bundle.py" --python "$version" | tail -1)
    mkdir "$scratch/bundle$version" "$scratch/git$version"

    cd "$scratch/bundle$version"
    tar xzf "$bundle" --strip-components 1
    sha256sum --check --quiet SHA256SUMS
    "$python" -m venv venv
    offline "venv/bin/pip install --quiet --no-index --find-links . seospider; use"

    cd "$scratch/git$version"
    "$python" -m venv venv
    venv/bin/pip install --quiet --disable-pip-version-check "git+file://$root"
    offline use
    echo "Python $version: $(venv/bin/seospider --version) works from a bundle and from git."
done
