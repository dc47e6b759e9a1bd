package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.securekeeper.jni.Refusal;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.OwnerState;

/** Decrypts the paths and user names in any text. What does not decrypt stays as it is. */
public record Revealer(List<Keys> keySets) {
  /** A path, or one name alone: a digest user, or a namespace in a metric. */
  private static final Pattern STORED =
      Pattern.compile("(?:/zookeeper(?:/quota)?)?(?:/~?[\\w-]{43,}+)++|(?<![\\w-])[\\w-]{43,}+");

  /** With every set of keys that the owner has had, the newest first. */
  public static Revealer of(OwnerState state, Secrets secrets) throws IOException {
    List<Keys> keySets = new ArrayList<>();
    for (int keySet = state.keys().keySet(); keySet > 0; keySet--) {
      keySets.add(new Keys(state, secrets, keySet));
    }
    return new Revealer(keySets);
  }

  public String reveal(String text) {
    return STORED
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(revealOne(found.group())));
  }

  private String revealOne(String stored) {
    if (!stored.startsWith("/")) {
      return user(stored)
          .or(() -> path("/" + stored).map(path -> path.substring(1)))
          .orElse(stored);
    }
    for (int end = stored.length(); end > 0; end = stored.lastIndexOf('/', end - 1)) {
      Optional<String> start = path(stored.substring(0, end));
      if (start.isPresent()) {
        return start.get() + stored.substring(end);
      }
    }
    return stored;
  }

  public Optional<String> path(String stored) {
    boolean pending = stored.startsWith("~", stored.lastIndexOf('/') + 1);
    return underAnyKeys(keys -> keys.cipher().decryptPath(stored, pending));
  }

  /** Only the user: a digest's hash has no business in a log. A client chose the name. */
  private Optional<String> user(String stored) {
    return underAnyKeys(keys -> keys.cipher().id(false, stored).replaceAll("\\p{Cc}", "?"));
  }

  private interface Attempt {
    String with(Keys keys) throws Refusal;
  }

  private Optional<String> underAnyKeys(Attempt attempt) {
    for (Keys keys : keySets) {
      try {
        return Optional.of(attempt.with(keys));
      } catch (Refusal notUnderThese) {
        // The next keys may open it.
      }
    }
    return Optional.empty();
  }
}
