package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Build.TODAY;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.filter.ClassFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.output.OutputFilter;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;

/** Each jar keeps the public and protected signatures that it had in a release, says japicmp. */
@ForEachRelease
class SignaturesCheck {
  private static final Pattern OUR_JAR = Pattern.compile("(securekeeper-[a-z-]+)-\\d.*\\.jar");
  private static final Pattern PUBLIC_CLASS =
      Pattern.compile(
          "(?!.*\\.internal\\.)org\\.securekeeper\\..*|org\\.apache\\.zookeeper\\.server\\.SecureKeeper.*");

  @Parameter Release release;

  @TestFactory
  Stream<DynamicTest> everyJarStaysBinaryAndSourceCompatible() throws IOException {
    Map<String, Path> released = ourJars(release.build());
    Map<String, Path> todays = ourJars(TODAY);
    assertThat(released).isNotEmpty();
    assertThat(todays.keySet()).containsAll(released.keySet());
    return DynamicTest.stream(
        released.keySet().stream(),
        name -> name,
        name -> assertCompatible(released.get(name), todays.get(name)));
  }

  private void assertCompatible(Path released, Path todays) throws IOException {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(release.build().jars().stream().map(Path::toString).toList());
    options.setNewClassPath(TODAY.jars().stream().map(Path::toString).toList());
    options
        .getFilters()
        .getExcludes()
        .add((ClassFilter) type -> !PUBLIC_CLASS.matcher(type.getName()).matches());
    List<JApiClass> classes =
        new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(released.toFile(), release.number()),
                new JApiCmpArchive(todays.toFile(), "today"));
    assertThat(classes).anyMatch(type -> type.getOldClass().isPresent());

    // Unfiltered, a package-private constructor that is gone would count as a break.
    List<JApiClass> broken = new ArrayList<>(classes);
    new OutputFilter(visibleToPrograms()).filter(broken);
    broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    assertThat(broken).withFailMessage(() -> report(broken)).isEmpty();
  }

  /** In japicmp's notation, ! marks a break for binaries, and * one for source alone. */
  private static String report(List<JApiClass> broken) {
    Options options = visibleToPrograms();
    options.setOutputOnlyModifications(true);
    return new StdoutOutputGenerator(options, new ArrayList<>(broken)).generate();
  }

  private static Options visibleToPrograms() {
    Options options = Options.newDefault();
    options.setAccessModifier(AccessModifier.PROTECTED);
    return options;
  }

  /** By their names without the version. */
  private static Map<String, Path> ourJars(Build build) throws IOException {
    Map<String, Path> jars = new TreeMap<>();
    for (Path jar : build.jars()) {
      Matcher name = OUR_JAR.matcher(jar.getFileName().toString());
      if (name.matches()) {
        jars.put(name.group(1), jar);
      }
    }
    return jars;
  }
}
