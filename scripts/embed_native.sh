#!/bin/sh
# Puts dist's native files into its server jar, unless they are there already.
set -eu
work=build/server-jar
jar_file=$(echo dist/lib/securekeeper-server-*.jar)
inside=$work/embedded/META-INF/securekeeper

if ! diff -r -x '*-cipher.so' dist/lib/native $inside >/dev/null 2>&1; then
  rm -rf $work/embedded
  mkdir -p $inside
  cp dist/lib/native/* $inside
  rm $inside/*-cipher.so
  cp "$jar_file" $work/new.jar
  jar --update --no-manifest --file $work/new.jar -C $work/embedded . || { rm -rf $work/embedded; exit 1; }
  mv $work/new.jar "$jar_file"
fi
