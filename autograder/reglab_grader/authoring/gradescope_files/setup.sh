#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

suitable() { "$1" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

# The system's own Python comes first, since students' code runs as a user who must be able to read it.
python=
for candidate in /usr/bin/python3 /usr/bin/python3.1[1-9] python3; do
  if suitable "$candidate"; then python=$candidate; break; fi
done
if [ -z "$python" ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3.11 python3.11-venv libseccomp2
  python=python3.11
fi

umask 022
"$python" -m venv --upgrade-deps "$root/venv"
"$root/venv/bin/pip" install --quiet --no-cache-dir "$root"/source/*.whl
chmod 700 "$root"/venv/lib/python*/site-packages/reglab_{grader,solutions}
"$root/venv/bin/python" -c 'import matplotlib.pyplot'  # builds the font cache once
