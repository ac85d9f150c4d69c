#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
home=$(dirname "$source")
umask 022

# Students' code runs as another user, who must read the libraries but not the checks.
chmod 700 "$source"
chmod go+x "$home"

# Nothing under /root: that user could not read it.
export PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
if ! python3 -m pip --version >/dev/null 2>&1 || ! ldconfig -p | grep libseccomp >/dev/null; then
    apt-get update
    apt-get install -y python3-pip libseccomp2
fi

# Ubuntu 22.04's python3 is too old, and Gradescope's own harness depends on it. uv finds or
# fetches another and leaves that one alone.
python3 -m pip install --quiet --target "$home/tools" uv
export UV_PYTHON_INSTALL_DIR="$home/python" UV_NO_CACHE=1
uv="$home/tools/bin/uv"
"$uv" venv --no-project --python "$(cat "$source/python-version")" "$home/env"
python="$home/env/bin/python"
"$uv" pip install --python "$python" --compile-bytecode -r "$source/requirements.txt"
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source"/lib/* "$packages"
chmod -R go+rX "$packages/course_utils"

# Fail now, not at the first upload, if the solution or the confinement does not work here.
"$python" -m grader.gradescope.autograde "$home" --prove
