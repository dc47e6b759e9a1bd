package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.Setting;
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
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      List<Setting> chosen =
          name == null ? List.of(Setting.values()) : List.of(Setting.named(name));
      if (value != null) {
        Setting setting = chosen.get(0);
        options.decide(owner, owner.state().withSetting(setting, setting.resolve(value)));
      }
      for (Setting setting : chosen) {
        String shown = setting.masked(owner.state().charter().get(setting));
        System.out.println(setting + "=" + Terminal.printable(shown));
      }
    }
    return 0;
  }
}
