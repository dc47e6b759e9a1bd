package org.securekeeper.certificates;

import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.securekeeper.kit.Pki;

/** A client's chain and a trust file, which traits shape before anything is signed. */
public final class Plan {
  /** Changes the lists of signed certificates. */
  interface Edit {
    void apply() throws Exception;
  }

  /** RSA keys are slow to make, so plans share them. No two drafts of one plan do. */
  private static final Map<String, KeyPair> KEYS = new HashMap<>();

  final Random random;
  final Draft root;
  final Draft upper;
  final Draft issuer;
  final Draft leaf;

  /** From the client up to the root. */
  final List<Draft> path = new ArrayList<>();

  final List<X509Certificate> sent = new ArrayList<>();
  public final List<X509Certificate> trusted = new ArrayList<>();
  final List<Edit> edits = new ArrayList<>();
  boolean wrongKey;

  private final String id;
  private int drafts;

  /** Every CA's name has {@code id} in it, so that one server can trust those of many plans. */
  private Plan(String id, Random random) {
    this.id = id;
    this.random = random;
    root = new Draft("root " + id, true);
    upper = new Draft("upper " + id, true);
    issuer = new Draft("issuer " + id, true);
    leaf = new Draft("client " + id, false);
    path.addAll(List.of(leaf, issuer, root));
  }

  public static Plan of(int number, Random random, List<Trait> traits) throws Exception {
    Plan plan = new Plan(String.valueOf(number), random);
    traits.forEach(trait -> trait.shape().accept(plan));
    plan.sign();
    return plan;
  }

  /** Puts a second intermediate under the root, and returns it. */
  Draft deepen() {
    if (!path.contains(upper)) {
      path.add(path.size() - 1, upper);
    }
    return upper;
  }

  Draft above(Draft draft) {
    return path.get(Math.min(path.indexOf(draft) + 1, path.size() - 1));
  }

  /** A CA that is not on the path. */
  Draft stranger(String name, String keyType) throws Exception {
    Draft made = new Draft(name + " " + id, true);
    made.keyType = keyType;
    return keyed(made);
  }

  private Draft keyed(Draft draft) throws Exception {
    String slot = draft.keyType + drafts++;
    if (!KEYS.containsKey(slot)) {
      KEYS.put(slot, Pki.newKeys(draft.keyType));
    }
    draft.keys = KEYS.get(slot);
    return draft;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** From none to {@code most} of them. */
  <T> List<T> some(List<T> choices, int most) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, random.nextInt(most + 1));
  }

  /** Fills the lists: the client sends all but the root, and the root is trusted. */
  private void sign() throws Exception {
    for (Draft draft : path) {
      keyed(draft);
    }
    for (Draft draft : path) {
      (draft == root ? trusted : sent).add(draft.signedBy(above(draft)));
    }
    for (Edit edit : edits) {
      edit.apply();
    }
    if (wrongKey) {
      leaf.keys = stranger("thief", leaf.keyType).keys;
    }
  }
}
