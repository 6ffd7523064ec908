#!/usr/bin/env bash
# Gradescope runs this once, as root, while it builds the image.
set -euo pipefail
umask 022
cd /

# The submission can read /opt/grade. The suites stay in /autograder, which run_autograder closes to it.
venv=/opt/grade/venv
python=python3

# Ubuntu 22.04 has Python 3.10, and the python3.11 in its own archive is a release candidate.
if ! python3 -I -c 'import pip, sys; sys.exit(sys.version_info < (3, 11))'; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y --no-install-recommends software-properties-common gnupg
  add-apt-repository -y ppa:deadsnakes/ppa
  apt-get install -y --no-install-recommends python3.13 python3.13-venv
  python3.13 -I -m venv /opt/grade/installer
  python=/opt/grade/installer/bin/python
fi

"$python" -I -m venv --without-pip "$venv"
"$python" -I -m pip --python "$venv/bin/python" install --quiet --no-cache-dir --no-compile -r /autograder/source/requirements.txt
library=$("$venv/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r --no-preserve=mode /autograder/source/grader "$library"
"$venv/bin/python" -I -m compileall -q "$library/grader"
XDG_CACHE_HOME=/opt/grade/cache "$venv/bin/python" -I -m grader.gradescope prepare
chmod -R a+rX,go-w /opt/grade

# The judge empties /tmp and /dev/shm between calls. A call must have nowhere else to leave a file for the next.
find / -xdev -type d -perm -o+w ! -path /tmp -exec chmod o-w {} +
