package org.securekeeper.upgrade;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.kit.Build;

/** One build's jars and the tests' own classes, apart from all other classes of this JVM. */
final class Isolated implements AutoCloseable {
  private final URLClassLoader loader;

  Isolated(Build build) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : build.jars()) {
      urls.add(jar.toUri().toURL());
    }
    urls.add(Isolated.class.getProtectionDomain().getCodeSource().getLocation());
    loader = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
  }

  /** A new instance, which the caller can use only through a type of the JDK. */
  @SuppressWarnings("unchecked")
  <T> T create(String className) throws ReflectiveOperationException {
    return (T) loader.loadClass(className).getConstructor().newInstance();
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
