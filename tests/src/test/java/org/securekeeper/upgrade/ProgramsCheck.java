package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.securekeeper.kit.Build.TODAY;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;

/**
 * The programs in tests/upgrade/programs/N were written against release N's classes, and are never
 * changed. Each *Program.java takes an empty folder and a free port, and prints what it finds. The
 * *Program.out beside it is what it printed on release N.
 */
class ProgramsCheck {
  private static final Path PROGRAMS = Product.ROOT.resolve("tests/upgrade/programs");

  static List<Arguments> programs() throws IOException {
    try (Stream<Path> files = Files.walk(PROGRAMS)) {
      return files
          .filter(file -> file.toString().endsWith("Program.java"))
          .sorted()
          .map(
              file ->
                  Arguments.of(
                      new Release(file.getParent().getFileName().toString()),
                      file.getFileName().toString().replace(".java", "")))
          .toList();
    }
  }

  @ParameterizedTest(name = "{1} of {0}")
  @MethodSource("programs")
  void aProgramStillCompilesAndItsOldClassFilesPrintTheSame(
      Release release, String program, @TempDir Path folder) throws Exception {
    Path source = PROGRAMS.resolve(release.number()).resolve(program + ".java");
    Path classes = compile(source, release.build(), folder.resolve("classes"));
    compile(source, TODAY, folder.resolve("todays-classes"));
    Path record = source.resolveSibling(program + ".out");
    if (!Files.exists(record)) {
      Files.write(record, run(classes, program, release.build(), folder.resolve("release")));
      fail("%s was missing. It now holds what %s printed: read it and commit it.", record, release);
    }
    List<String> expected = Files.readAllLines(record);
    assertThat(expected).isNotEmpty();
    assertThat(run(classes, program, TODAY, folder.resolve("today")))
        .containsExactlyElementsOf(expected);
  }

  private static Path compile(Path source, Build against, Path classes) throws IOException {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments =
        Stream.of(
                "-proc:none",
                "-cp",
                against.classPath(),
                "-sourcepath",
                source.getParent(),
                "-d",
                classes,
                source)
            .map(String::valueOf)
            .toArray(String[]::new);
    int code = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertThat(code).as("compiling against %s:%n%s", against.dist(), errors).isZero();
    return classes;
  }

  /** The lines of its standard output. Its logs go to a file, since they differ with each run. */
  private static List<String> run(Path classes, String program, Build on, Path folder)
      throws Exception {
    Path log = Path.of(folder + ".log");
    List<Object> words = new ArrayList<>(List.of(Product.jdkTool("java")));
    words.addAll(Product.LIGHT_JVM);
    words.addAll(List.of("-cp", classes + ":" + on.classPath(), program));
    words.addAll(List.of(Files.createDirectory(folder), Ports.block()));
    Product.Result result =
        Product.run(
            Product.process(words.toArray())
                .redirectErrorStream(false)
                .redirectError(log.toFile()));
    assertThat(result.code())
        .as("on %s:%n%s%s", on.dist(), result.output(), Product.read(log))
        .isZero();
    return result.output().lines().toList();
  }
}
