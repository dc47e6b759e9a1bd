package org.securekeeper.owner.internal.audit;

import java.util.Locale;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import org.securekeeper.client.internal.receipt.Note;

/**
 * The certificate that asked for something.
 *
 * @param subject as in RFC 2253
 * @param key the hash of its public key, as {@code client list} prints it
 */
public record Actor(String subject, String key) {
  /** For what no client has asked: an expiry, or an order of the owner's. */
  public static final Actor NOBODY = new Actor("", "");

  private static final int KEY_PREFIX_MIN = 8;

  static Actor of(Note note) {
    try {
      return new Actor(note.subject().getName(), note.key());
    } catch (IllegalArgumentException unreadable) { // the enclave takes names that Java does not
      return new Actor("(unreadable)", note.key());
    }
  }

  /** Whether {@code name} is its subject, a common name in that, or the start of its key's hash. */
  public boolean isCalled(String name) {
    String hex = name.toLowerCase(Locale.ROOT).replaceFirst("^sha256:", "");
    if (hex.length() >= KEY_PREFIX_MIN && key.startsWith("sha256:" + hex)) {
      return true;
    }
    try {
      LdapName own = new LdapName(subject);
      boolean common =
          own.getRdns().stream()
              .anyMatch(part -> part.getType().equals("CN") && part.getValue().equals(name));
      return common || (!subject.isEmpty() && own.equals(new LdapName(name)));
    } catch (InvalidNameException | IllegalArgumentException noSubject) {
      return false;
    }
  }
}
