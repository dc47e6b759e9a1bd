package org.securekeeper.host.internal.startup;

import java.io.File;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.startup.KnownSetting.Kind;
import org.securekeeper.host.internal.startup.KnownSetting.Source;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.DataFolder;

/**
 * Sees to it that no line of a zoo.cfg is silently misread.
 *
 * <p>Our own settings get the meaning that was intended. ZooKeeper reads the file again by itself,
 * so a line that it would misread is refused. Such a line gets only a warning if the misreading
 * changes nothing, if the setting is not a known one, or if it names a folder and the replica's
 * keys or data already lie where the misreading leads. Nor does it stop a replica that has data,
 * and so may have run with that line for years, unless it names a folder.
 */
final class ZooCfg {
  private static final String PROPERTY = "zookeeper.";
  private static final String KEY_DIR = "securekeeper.keyDir";

  private final Path file;
  private final Properties system;
  private final List<ConfigLine> lines;
  private final Map<String, String> asRead = new HashMap<>();
  private final Map<String, String> ours = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> tolerated = new ArrayList<>();

  /**
   * Checks every line, and changes nothing.
   *
   * @param system the JVM's properties, which count where the file has no line
   */
  ZooCfg(Path file, Properties system) throws IOException {
    this.file = file;
    this.system = system;
    lines = ConfigLine.readAll(file);
    Map<String, ConfigLine> last = new HashMap<>();
    for (ConfigLine line : lines) {
      asRead.put(
          line.read().name().replaceFirst("(?i)^securekeeper\\.", "securekeeper."),
          line.read().value());
      last.put(name(line), line);
    }
    for (ConfigLine line : lines) {
      ConfigLine winner = last.getOrDefault(name(line), line);
      if (winner.number() == line.number() || swallowed(line) != null) {
        check(line);
      } else if (KnownSetting.find(name(line)) != null
          && !winner.meant().value().equals(line.meant().value())) {
        warn(
            line,
            "%s is set again in line %d. Keep only the one that you mean."
                .formatted(name(line), winner.number()));
      }
    }
  }

  List<ConfigLine> lines() {
    return lines;
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** The faults for which a new replica would have been refused. */
  List<String> tolerated() {
    return List.copyOf(tolerated);
  }

  /** Replaces the system properties that ZooKeeper has made of our own settings. */
  void correctProperties() {
    for (ConfigLine line : lines) {
      if (ours.containsKey(name(line))) {
        system.remove(PROPERTY + line.read().name());
      }
    }
    ours.forEach((name, value) -> system.setProperty(PROPERTY + name, value));
  }

  private static String name(ConfigLine line) {
    KnownSetting known = KnownSetting.find(line.meant().name());
    return known == null ? line.meant().name() : known.name();
  }

  private void check(ConfigLine line) throws IOException {
    KnownSetting known = KnownSetting.find(line.meant().name());
    String swallowed = swallowed(line);
    if (known == null) {
      if (swallowed != null) {
        throw refusal(line, swallowed);
      }
      checkUnknown(line);
      return;
    }
    String unclear = swallowed != null ? swallowed : unclear(line, known);
    String fault = unclear != null ? unclear : misreading(line, known);
    Path inUse = fault == null ? null : folderInUse(line, known);
    if (inUse != null) {
      warn(
          line,
          "The replica goes on using \"%s\". Stop it and move its files before you mend this line. %s"
              .formatted(inUse, fault));
      if (known.source() == Source.OURS) {
        ours.put(known.name(), inUse.toString());
      }
    } else if (known.source() == Source.OURS && unclear == null) {
      requireValid(line, known.name());
      ours.put(known.name(), line.meant().value());
    } else if (fault != null && swallowed == null && isHarmless(line, known, unclear == null)) {
      warn(line, fault);
    } else if (fault != null) {
      refuseUnlessEstablished(
          line,
          fault,
          known.kind() == Kind.FOLDER || known.source() == Source.OURS || swallowed != null);
    }
  }

  private void refuseUnlessEstablished(ConfigLine line, String fault, boolean always)
      throws BadInputException {
    String dataDir = asRead.getOrDefault("dataDir", "\0");
    if (always || !new File(dataDir).isDirectory() || !DataFolder.isMarked(Path.of(dataDir))) {
      throw refusal(line, fault);
    }
    warn(line, fault);
    tolerated.add(line.say(file, fault));
  }

  /** Any name is allowed, since ZooKeeper passes them all on to providers that we cannot know. */
  private void checkUnknown(ConfigLine line) throws IOException {
    String name = line.meant().name();
    if (name.toLowerCase(Locale.ROOT).startsWith("securekeeper.")) {
      requireValid(line, name);
    }
    String intended = name.matches("[\\w.-]+") ? KnownSetting.misspeltAs(name) : null;
    if (intended != null) {
      warn(line, "There is no setting %s. Did you mean %s?".formatted(name, intended));
    } else if (line.difference() != null) {
      warn(line, line.difference() + ".");
    }
  }

  private void requireValid(ConfigLine line, String name) throws IOException {
    Properties alone = new Properties();
    alone.setProperty(PROPERTY + name, line.meant().value());
    try {
      Settings.from(alone, file);
    } catch (BadInputException | InvalidPathException e) {
      throw new BadInputException(line.say(file, String.valueOf(e.getMessage())), e);
    }
  }

  /** A backslash at the end of a line makes the next line a part of its value. */
  private static @Nullable String swallowed(ConfigLine line) {
    return line.continuations().stream()
            .anyMatch(
                next ->
                    KnownSetting.find(next.split("=", 2)[0].strip()) != null && next.contains("="))
        ? "The backslash at the end hides the setting in the next line. Remove it."
        : null;
  }

  /** Why nobody can tell what the value means, if that is so. */
  private static @Nullable String unclear(ConfigLine line, KnownSetting known) {
    String typed = line.typed();
    if (typed.replace("\\\\", "").matches("(?s).*\\\\[^u\\p{Punct} ].*")) {
      return "ZooKeeper drops a single backslash from the value of %s. Write / or \\\\ for it."
          .formatted(known.name());
    }
    boolean missing = known.kind() == Kind.FILE && !new File(line.read().value()).exists();
    if (known.kind() == Kind.FOLDER || missing) {
      if (typed.matches("(?s)~.*|.*(\\$[\\w{(]|\\{\\{|%\\w+%).*")) {
        return "Neither ~ nor variables are expanded. Write %s in full, and a real $ as \\u0024."
            .formatted(known.name());
      }
      if (typed.matches("(?s)[=>\"'`].*|.*(\"|\\s[\\w.]++=).*")) {
        return known.name() + " must be a path, with nothing else on its line.";
      }
    }
    String value = line.meant().value();
    String requirement = known.requirement(known.meaning(value));
    return requirement == null && (!value.isEmpty() || known.requirement("") == null)
        ? null
        : "%s must be %s, not \"%s\".".formatted(known.name(), known.requirement(value), value);
  }

  /**
   * Why ZooKeeper would not read the line as it is meant, and how to write it. Null if it would.
   */
  private static @Nullable String misreading(ConfigLine line, KnownSetting known) {
    String value = line.meant().value();
    if (known.source() == Source.JVM) {
      return "ZooKeeper does not take %1$s from this file. Put -D%1$s=%2$s in SECUREKEEPER_JVM_FLAGS."
          .formatted(known.name(), value);
    }
    String why = line.difference();
    if (why == null && !line.meant().name().equals(known.name())) {
      why = "ZooKeeper ignores the name " + line.meant().name();
    }
    String requirement = known.requirement(value);
    if (why == null && requirement != null) {
      why = known.name() + " must be " + requirement;
    }
    String shown =
        known.name().matches("(?i).*(password|digest)")
            ? "..."
            : escape(requirement == null ? value : known.meaning(value));
    return why == null ? null : "%s. Write only: %s=%s".formatted(why, known.name(), shown);
  }

  private static String escape(String value) {
    return value
        .replace("\\", "\\\\")
        .replace(" #", " \\#")
        .chars()
        .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "\\u%04x".formatted(c))
        .collect(Collectors.joining());
  }

  /** The value that ZooKeeper's reading gives a setting. Null for its default. */
  private @Nullable String inForce(KnownSetting known) {
    return switch (known.source()) {
      case JVM -> system.getProperty(known.name());
      case PARSER -> asRead.get(known.name());
      default -> asRead.getOrDefault(known.name(), system.getProperty(PROPERTY + known.name()));
    };
  }

  private boolean isHarmless(ConfigLine line, KnownSetting known, boolean clear) {
    String given = inForce(known);
    if (known.source() == Source.OURS
        || (known.source() == Source.PARSER && given != null && known.requirement(given) != null)) {
      return false;
    }
    boolean mayBeLiteral = // quotes and # can be part of a password
        known.name().endsWith("password") && line.read().name().equals(known.name());
    String effect = known.effect(given == null ? known.otherwise() : given);
    String value = line.meant().value();
    return mayBeLiteral
        || isSwitchedOff(known.name())
        || ((clear || value.isEmpty()) && effect.equals(known.meaning(value)));
  }

  /** Whether the setting belongs to a feature that the file does not use. */
  private boolean isSwitchedOff(String name) {
    if (name.startsWith("ssl.quorum.")) {
      return !Boolean.parseBoolean(asRead.get("sslQuorum"))
          && !Boolean.parseBoolean(asRead.get("portUnification"));
    }
    return name.matches("admin\\.(?!enableServer).*")
        && "false".equals(asRead.get("admin.enableServer"));
  }

  /**
   * The folder to which the misreading leads, if the replica's files are there, or someone has made
   * a data folder of just that name.
   */
  private @Nullable Path folderInUse(ConfigLine line, KnownSetting known) {
    if (known.kind() != Kind.FOLDER) {
      return null;
    }
    String given = inForce(known);
    if (given == null && known.name().equals("dataLogDir")) {
      given = asRead.get("dataDir");
    }
    try {
      if (known.name().equals(KEY_DIR)) {
        Path folder = given == null ? KeyDirectory.besideConfiguration(file) : Path.of(given);
        return KeyFolder.hasKeys(folder) && !isMeant(folder, line) ? folder : null;
      }
      if (given == null || isMeant(Path.of(given), line)) {
        return null;
      }
      boolean prepared = line.read().name().equals(known.name()) && new File(given).isDirectory();
      return prepared || DataFolder.isMarked(Path.of(given)) ? Path.of(given) : null;
    } catch (InvalidPathException noSuchFolder) {
      return null;
    }
  }

  private static boolean isMeant(Path folder, ConfigLine line) {
    return !line.read().name().equals(name(line)) && folder.equals(Path.of(line.meant().value()));
  }

  private void warn(ConfigLine line, String text) {
    warnings.add(line.say(file, text).replaceAll("\\p{Cc}", "?"));
  }

  private BadInputException refusal(ConfigLine line, String text) {
    return new BadInputException(line.say(file, text));
  }
}
