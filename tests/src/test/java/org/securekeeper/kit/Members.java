package org.securekeeper.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Alice, Bob and Carol, whose folders lie in {@code homes}, at work on the folder {@code owner}.
 */
public record Members(Path homes, Path owner) {
  private static final List<String> NAMES = List.of("alice", "bob", "carol");

  /** They have no passphrase. */
  public static Members create(Path homes, Path owner) throws Exception {
    for (String name : NAMES) {
      Build.TODAY
          .runBriefly("member", "new", name, "--out", homes.resolve(name), "--no-passphrase")
          .ok();
    }
    return new Members(homes, owner);
  }

  /** Runs `share` or `init` for two of the three. */
  public String found(Object... command) throws Exception {
    List<Object> words = new ArrayList<>(List.of(command));
    words.addAll(1, List.of("--threshold", 2));
    words.addAll(1, NAMES.stream().map(name -> homes.resolve(name).resolve("member.pem")).toList());
    return run("", words.toArray()).ok();
  }

  /** {@code present} are names, with spaces between. */
  public Product.Result run(String present, Object... command) throws Exception {
    List<Object> words = new ArrayList<>(List.of(command));
    words.addAll(List.of("--owner", owner));
    for (String name : present.isEmpty() ? new String[0] : present.split(" ")) {
      words.addAll(List.of("--as", homes.resolve(name)));
    }
    return Build.TODAY.runBriefly(words.toArray());
  }

  /** By Alice and Bob together, who must succeed. */
  public String both(Object... command) throws Exception {
    return run("alice bob", command).ok();
  }

  /** Of the proposal or request that a command has printed. */
  public static String idIn(String output) {
    Matcher id = Pattern.compile("(?:Proposal|release) ([0-9a-f]{32})").matcher(output);
    assertThat(id.find()).as(output).isTrue();
    return id.group(1);
  }

  public Members on(Path other) {
    return new Members(homes, other);
  }
}
