package org.securekeeper.structure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.securekeeper.kit.Product;

/** A public class is a promise, so none becomes public unnoticed or without a contract. */
class PublicApiTest {
  @Test
  void theReferenceListsEveryPublicClassOutsideTheInternalPackages() {
    Map<String, Set<String>> actual =
        ProductClasses.CURRENT.stream()
            .filter(
                type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(type -> !type.getPackageName().contains(".internal"))
            .collect(
                groupingBy(JavaClass::getPackageName, mapping(JavaClass::getSimpleName, toSet())));
    assertThat(listed()).isNotEmpty().containsExactlyInAnyOrderEntriesOf(actual);
  }

  /** The classes in the first table of the reference's section on the Java API, by package. */
  private static Map<String, Set<String>> listed() {
    String reference = Product.read(Product.ROOT.resolve("docs/reference.md"));
    Map<String, Set<String>> listed = new HashMap<>();
    reference
        .substring(reference.indexOf("\n## Java API\n"))
        .lines()
        .dropWhile(line -> !line.startsWith("| `"))
        .takeWhile(line -> line.startsWith("| `"))
        .map(row -> row.replaceAll("[` ]", "").split("\\|"))
        .forEach(cells -> listed.put(cells[1], Set.of(cells[2].split(","))));
    return listed;
  }

  @Test
  void everyPublicTypeSaysWhatItIsFor() throws Exception {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files =
        compiler.getStandardFileManager(null, null, UTF_8).getJavaFileObjectsFromPaths(sources());
    var task = (JavacTask) compiler.getTask(null, null, null, null, null, files);
    Trees trees = Trees.instance(task);
    Map<String, String> contracts = new HashMap<>();
    var scanner =
        new TreePathScanner<Void, String>() {
          @Override
          public Void visitClass(ClassTree type, String outer) {
            String name = outer + "." + type.getSimpleName();
            if (type.getModifiers().getFlags().contains(Modifier.PUBLIC)) {
              contracts.put(name, Objects.toString(trees.getDocComment(getCurrentPath()), ""));
            }
            return super.visitClass(type, name);
          }
        };
    task.parse().forEach(file -> scanner.scan(file, file.getPackageName().toString()));

    assertThat(contracts).containsKey("org.securekeeper.jni.Images.Kind");
    contracts.values().removeIf(contract -> contract.contains("."));
    assertThat(contracts.keySet()).as("public types without a sentence of Javadoc").isEmpty();
  }

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : ProductClasses.MODULES) {
      Path folder = Product.ROOT.resolve(module).resolve("src");
      try (Stream<Path> files = Files.walk(folder)) {
        files
            .filter(
                file ->
                    file.toString().endsWith(".java") && !file.startsWith(folder.resolve("test")))
            .forEach(sources::add);
      }
    }
    return sources;
  }
}
