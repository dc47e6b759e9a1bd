import java.io.PrintStream;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Writes each test's outcome as a line that results.py reads. */
final class Recorder implements TestExecutionListener {
  private final PrintStream results;
  private final LongSupplier crossings;
  private TestPlan plan;
  private long crossingsAtStart;

  Recorder(PrintStream results, LongSupplier crossings) {
    this.results = results;
    this.crossings = crossings;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    this.plan = plan;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    crossingsAtStart = crossings.getAsLong();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    record(test, "skipped", reason, "");
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() != Status.SUCCESSFUL) {
      Throwable cause = result.getThrowable().orElseGet(AssertionError::new);
      System.out.println(result.getStatus() + " " + test.getUniqueId());
      cause.printStackTrace(System.out);
      String status = result.getStatus() == Status.FAILED ? "failed" : "skipped";
      record(test, status, cause.toString(), place(test, cause));
    } else if (test.isTest()) {
      record(test, "passed", "", "");
    }
  }

  /** The outcome of a class is that of every method in it. */
  private void record(TestIdentifier test, String status, String detail, String place) {
    boolean served = crossings.getAsLong() > crossingsAtStart;
    String line = detail.replaceAll("\\s+", " ");
    Stream.concat(Stream.of(test), plan.getDescendants(test).stream())
        .forEach(
            each -> {
              if (each.getSource().orElse(null) instanceof MethodSource source) {
                String name = source.getMethodName() + invocation(each);
                results.println(String.join("\t", name, status, served ? "1" : "0", line, place));
              }
            });
  }

  /** The lines of the test's own class that were running, as in "line 90 from 42". */
  private static String place(TestIdentifier test, Throwable cause) {
    if (!(test.getSource().orElse(null) instanceof MethodSource source)) {
      return "";
    }
    String owner = source.getJavaMethod().getDeclaringClass().getName();
    String lines =
        Stream.of(cause.getStackTrace())
            .filter(frame -> frame.getClassName().equals(owner))
            .map(frame -> String.valueOf(frame.getLineNumber()))
            .collect(Collectors.joining(" from "));
    return lines.isEmpty() ? "" : "line " + lines;
  }

  private static String invocation(TestIdentifier test) {
    var last = test.getUniqueIdObject().getLastSegment();
    return last.getValue().startsWith("#") ? "[" + last.getValue().substring(1) + "]" : "";
  }
}
