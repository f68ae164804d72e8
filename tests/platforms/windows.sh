#!/bin/sh
# Installs gnusmail in Windows' own Python, and runs test_windows.py on it under Wine.
# Arguments go to pytest.
set -eu

python=build/windows-python
sh tests/system-packages.sh wine wine64 binutils iproute2

if [ ! -e $python/bcryptprimitives.dll ]; then
    sh tests/platforms/conda-forge.sh $python --platform win-64 python=3.11
    rm -rf $python/lib $python/bin # Wine ignores case, so these would hide Lib
    # Wheels built with Rust ask this library for random bytes, and Wine 8 lacks it.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >$python/prng.def
    ld -m i386pep --shared -e 0 -o $python/bcryptprimitives.dll $python/prng.def
fi
.venv/bin/python -m tests.support.wine $python

# Wine gets a network of its own, with only loopback.
[ "$(id -u)" = 0 ] && as_user="" || as_user="--map-current-user --keep-caps"
exec timeout --kill-after 30 1200 unshare --net $as_user sh -c \
    'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"' sh \
    .venv/bin/pytest -q --timeout 400 tests/platforms/test_windows.py "$@" </dev/null
