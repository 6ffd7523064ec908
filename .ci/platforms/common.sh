# shellcheck shell=bash
# What .ci/wine and .ci/vm share. Both take the checkout as it is, committed or not, and need its .venv.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=${GRADE_PLATFORMS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/grade-platforms}
python=$checkout/.venv/bin/python
GRADE_BASE_IMAGE=${GRADE_BASE_IMAGE:-$("$checkout/.ci/base-image")}
export GRADE_BASE_IMAGE
mkdir -p "$scratch"

# bootstrap FOLDER PACKAGES [OPTION]...: a Debian 13 system.
bootstrap() {
  rm -rf "$1.draft"
  mmdebstrap --variant=apt --include="$2" --dpkgopt=force-unsafe-io --skip=chroot/mount/sys \
    --aptopt='Acquire::Check-Valid-Until "false"' "${@:3}" trixie "$1.draft"
  mv "$1.draft" "$1"
}

# stage FOLDER: fills it with a copy of the checkout (src) and grade's wheel (dist).
stage() {
  rm -rf "$1/src" "$1/dist"
  mkdir -p "$1/src"
  git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --files-from - --ignore-failed-read -c | tar -C "$1/src" -x
  "$python" -m pip wheel -q --no-deps -w "$1/dist" "$1/src"
}

# download_wheels FOLDER EXTRA_PACKAGES PIP_OPTION...: all that the other system installs, since it has no network.
# Those are grade's dependencies and the exercises' packages for its Python, and the latter for the image's too.
download_wheels() {
  local folder=$1 extra requirements image_python stamp
  read -ra extra <<<"$2"
  shift 2
  image_python=$(docker run --rm --network none --entrypoint python3 "$GRADE_BASE_IMAGE" -V | grep -oE '3\.[0-9]+')
  rm -rf "$folder/requirements"
  "$python" "$folder/src/.ci/platforms/verdicts.py" requirements "$folder/requirements"
  stamp=$({ echo "$image_python ${extra[*]} $*"; cat "$folder/src/pyproject.toml" "$folder"/requirements/*; } | sha256sum)
  [ "$stamp" != "$(cat "$folder/wheels/stamp" 2>/dev/null)" ] || return 0
  local download=("$python" -m pip download -q --only-binary=:all: -d "$folder/wheels")
  "${download[@]}" "$@" "$folder"/dist/*.whl "${extra[@]}"
  rm "$folder"/wheels/grade-*.whl
  for requirements in "$folder"/requirements/*; do
    "${download[@]}" "$@" -r "$requirements" "${extra[@]}"
    "${download[@]}" --python-version "$image_python" -r "$requirements"
  done
  echo "$stamp" >"$folder/wheels/stamp"
}

# record_verdicts FOLDER [PATTERN]...: grades in this machine's Docker, for the other system to compare with.
record_verdicts() {
  "$python" "$checkout/.ci/platforms/verdicts.py" record "$1/expected.json" "${@:2}"
}
