#!/bin/sh
# Names each missing tool, with the command that installs it.
set -u
missing=0

need() { # a test, what it finds, the Debian or Ubuntu package, the Fedora package
  if ! sh -c "$1" >/dev/null 2>&1; then
    echo "Missing $2. Install it: sudo apt-get install $3 (Fedora: sudo dnf install $4)" >&2
    missing=1
  fi
}

if [ "$(uname -sm)" != "Linux x86_64" ]; then
  echo "SecureKeeper builds only on Linux x86-64; this is $(uname -sm)." >&2
  exit 1
fi
need 'javac --release 17 -version' 'JDK 17' openjdk-17-jdk-headless java-17-openjdk-devel
need 'command -v mvn' Maven maven maven
need "command -v ${CC:-gcc}" gcc gcc gcc
need 'command -v objdump' objdump binutils binutils
need 'python3 -c "import sys; assert sys.version_info >= (3, 10)"' 'Python 3.10' python3 python3
need 'python3 -m pip --version' pip python3-pip python3-pip
need 'command -v patch' patch patch patch
if [ "${SGX_MODE:-VIRTUAL}" != VIRTUAL ]; then
  need 'command -v openssl' OpenSSL openssl openssl
fi
exit $missing
