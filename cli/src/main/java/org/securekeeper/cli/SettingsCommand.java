package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Setting;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "settings", description = "Show the owner's settings, or change one.")
final class SettingsCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(index = "0", arity = "0..1", paramLabel = "NAME")
  @Nullable String name;

  @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE")
  @Nullable String value;

  @Override
  public Integer call() throws IOException {
    try (OwnerFolder owner = options.open()) {
      List<Setting> chosen =
          name == null ? List.of(Setting.values()) : List.of(Setting.named(name));
      if (value != null) {
        boolean file =
            chosen.get(0) == Setting.COLLATERAL
                && !value.isEmpty()
                && !CollateralSource.isUrl(value);
        chosen.get(0).set(owner.state(), file ? Path.of(value).toAbsolutePath().toString() : value);
        owner.save();
      }
      for (Setting setting : chosen) {
        String shown = setting.get(owner.state());
        shown = setting == Setting.SUPER_DIGEST ? shown.replaceFirst(":.*", ":x") : shown;
        System.out.println(setting + "=" + Main.printable(shown));
      }
    }
    return 0;
  }
}
