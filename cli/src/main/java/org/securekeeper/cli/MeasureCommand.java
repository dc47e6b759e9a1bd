package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.internal.ThisBuild;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "measure", description = "Print the platform and the measurements of a build.")
final class MeasureCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "NATIVE_DIR", description = "By default, this build's.")
  @Nullable Path folder;

  @Override
  public Integer call() throws IOException {
    Images images = folder == null ? ThisBuild.images() : Images.in(folder);
    System.out.println("platform " + images.platform());
    for (Images.Kind kind : Images.Kind.values()) {
      System.out.printf("%-8s %s%n", kind, HexFormat.of().formatHex(images.measurement(kind)));
    }
    return 0;
  }
}
