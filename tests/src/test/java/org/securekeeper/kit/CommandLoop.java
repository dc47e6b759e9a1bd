package org.securekeeper.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import org.securekeeper.cli.Main;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/**
 * The main class of a {@link WarmJvm}. It runs each line of its input as a command of the build on
 * its class path, and follows the command's output with {@link #SEPARATOR} and the exit code.
 */
public final class CommandLoop {
  /** Also between the words of a command. */
  static final String SEPARATOR = "\0";

  private CommandLoop() {}

  public static void main(String[] none) throws IOException, ReflectiveOperationException {
    ((Logger) LoggerFactory.getLogger("org.apache.zookeeper")).setLevel(Level.OFF); // as in Main
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(SEPARATOR + run(line.split(SEPARATOR, -1)));
    }
  }

  /** All that Main does but exit. Release 1 does not have that as a method. */
  private static Object run(String[] words) throws ReflectiveOperationException {
    try {
      Method run = Main.class.getDeclaredMethod("run", String[].class);
      run.setAccessible(true);
      return run.invoke(null, (Object) words);
    } catch (NoSuchMethodException e) {
      return new CommandLine(new Main()).execute(words);
    }
  }
}
