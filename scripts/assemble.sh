#!/bin/sh
# Lays out dist/ from what Maven built. The server jar is ZooKeeper's own, with the three patched
# classes and the host's classes added.
set -eu
upstream=$1
version=$(sed -n 's|.*<zookeeper.version>\(.*\)</.*|\1|p' pom.xml)
patch=$PWD/zookeeper-patch/securekeeper.patch
work=build/server-jar
sources=$(sed -n 's|^+++ b/||p' "$patch")
class_path=$(cat cli/target/runtime-class-path)

extract() { # a jar, a folder, and optionally the entries
  jar_file=$(realpath "$1")
  mkdir -p "$2"
  (cd "$2" && shift 2 && jar --extract --file "$jar_file" "$@")
}

if [ "$(grep -c '^+[^+]' "$patch")" -gt 3 ] || [ "$(grep -c '^-[^-]' "$patch")" -gt 3 ]; then
  echo "The patch may change at most three lines of ZooKeeper." >&2
  exit 1
fi

rm -rf $work
extract "$upstream/zookeeper.jar" $work/classes
extract "$upstream/zookeeper-of-sources.jar" $work/of-sources org/apache/zookeeper/server
# shellcheck disable=SC2086 # a list of paths without spaces
extract "$upstream/zookeeper-sources.jar" $work/sources $sources

# The published sources may be those of an earlier release, if they compile to the same classes.
for source in $sources; do
  for class in "$work/classes/${source%.java}".class "$work/classes/${source%.java}"\$*.class; do
    if [ -e "$class" ] && ! cmp -s "$class" "$work/of-sources/${class#"$work"/classes/}"; then
      echo "The sources of $source are not those of ZooKeeper $version." >&2
      exit 1
    fi
  done
done

patch --quiet --fuzz=0 --strip=1 --directory=$work/sources --input="$patch"
cp -R protocol/target/classes/. jni/target/classes/. history/target/classes/. \
  zookeeper-patch/target/classes/. $work/classes
# shellcheck disable=SC2086
(cd $work/sources && javac -nowarn -proc:none -g --release 17 -cp "$class_path" -d ../classes $sources)
cp LICENSE NOTICE $work/classes/META-INF

mkdir -p dist/bin dist/lib
rm -f dist/lib/*.jar
jar --create --no-manifest --file "dist/lib/securekeeper-server-$version.jar" -C $work/classes .
echo "$class_path" | tr : '\n' | grep -v -e "/zookeeper-$version.jar" \
  -e '/securekeeper-\(protocol\|jni\|history\|host\|owner\)-[^/]*$' |
  while read -r library; do cp "$library" dist/lib; done
# The owner's library travels in the command's jar, where programs written for release 1 find it.
cp cli/target/securekeeper-cli-*.jar dist/lib
jar --update --file dist/lib/securekeeper-cli-*.jar -C owner/target/classes .
mkdir -p dist/share dist/licences
rm -rf dist/share/kubernetes
cp -R packaging/* dist/share
cp LICENSE NOTICE dist
cp build/deps/mbedtls/LICENSE dist/licences/mbedtls.txt
cp build/deps/ipp/LICENSE.txt dist/licences/ipp-crypto.txt
java -cp 'dist/lib/*' org.securekeeper.cli.Main generate-completion >dist/share/securekeeper.bash
install -m 755 cli/src/main/sh/securekeeper cli/src/main/sh/securekeeper-sync dist/bin
