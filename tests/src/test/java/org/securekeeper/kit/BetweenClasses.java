package org.securekeeper.kit;

import java.io.IOException;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Ends the processes and frees the ports that a class has left, since Maven runs the next class in
 * the same JVM. Only pom.xml turns it on: other harnesses run several classes in a JVM at once.
 */
public final class BetweenClasses implements AfterAllCallback {
  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    ProcessHandle.current().children().filter(p -> !WarmJvm.isOne(p)).forEach(Product::stop);
    Ports.releaseAll();
  }
}
