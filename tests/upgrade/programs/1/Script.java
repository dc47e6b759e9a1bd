import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** How a program runs and reports. It prints nothing that differs from one run to the next. */
final class Script {
  interface Body {
    void run(Path folder, int port) throws Exception;
  }

  interface Step {
    void run() throws Exception;
  }

  private Script() {}

  /** Ends the process either way, since a replica's threads would keep it alive. */
  static void run(String[] arguments, Body body) {
    try {
      body.run(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  static void say(String what, Object... values) {
    System.out.println(
        what
            + ": "
            + Arrays.stream(values).map(String::valueOf).collect(Collectors.joining(" | ")));
  }

  /** A caller can catch the failure as {@code expected}. Its wording is free to change. */
  static void refused(String what, Class<? extends Exception> expected, Step step) {
    try {
      step.run();
    } catch (Exception e) {
      if (!expected.isInstance(e)) {
        throw new AssertionError(what, e);
      }
      say(what, "refused");
      return;
    }
    throw new AssertionError(what + " was not refused");
  }

  static <T> Future<T> inBackground(Callable<T> task) {
    var result = new FutureTask<>(task);
    new Thread(result).start();
    return result;
  }
}
