package org.securekeeper.owner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Images;

/** All that the owner has decided and delivered: the content of owner.json. No key is in clear. */
public final class State {
  /** One key of a client; {@code keyHash} is the SHA-256 of its SubjectPublicKeyInfo, in hex. */
  public record Client(String name, String keyHash, long expires, boolean revoked) {}

  /** A replica, and the last bundle that it confirmed. Times are seconds since 1970. */
  public static final class Replica {
    /** For its certificate, besides the host of its address. */
    public Set<String> names = new TreeSet<>();

    public long serial;
    public byte[] manifestHash = new byte[0];
    public long generation;
    public int newestKey;
    public long renewAt;
  }

  public int format = Json.FORMAT;

  /** Threshold, count, and that many P-256 points. */
  public byte[] owners = new byte[0];

  public boolean insecurePlatform;
  public byte[] serverCa = new byte[0];

  /** The first signs the certificates of {@code client add}. */
  public List<byte[]> clientCas = new ArrayList<>();

  public Set<String> measurements = new TreeSet<>();
  public List<Client> clients = new ArrayList<>();
  public Map<String, String> settings = new TreeMap<>();

  /** The text of the access policy; null if there is none, and ACLs alone decide. */
  public @Nullable String policy;

  /**
   * The id of the first payload key of each key set. Only rekey adds a set, and retires the rest.
   */
  public List<Integer> firstKeys = new ArrayList<>(List.of(1));

  /** The key of a server CA that replaced the first, encrypted under the root secret; or empty. */
  public byte[] laterServerCaKey = new byte[0];

  /** Payload keys have ids from 1. */
  public int writeKey = 1;

  /** Above the write key while a rotation waits for every replica to learn it. */
  public int newestKey = 1;

  /** Of the last bundle made, whether or not it arrived. */
  public long serial;

  /** Rises with each change that the replicas should hear of. */
  public long generation = 1;

  /** By HOST:PORT. */
  public Map<String, Replica> replicas = new TreeMap<>();

  public byte[] deployment() {
    return Images.sha256(owners);
  }

  /** Which name, root and sequence keys are in use, from 1. */
  public int keySet() {
    return firstKeys.size();
  }

  /** Every storage key is new, and those before are retired. */
  public void replaceAllKeys() {
    stageNewKey();
    firstKeys.add(newestKey);
    writeKey = newestKey;
  }

  /** Starts the first phase of a rotation, which provisioning finishes. */
  public void stageNewKey() {
    newestKey++;
    generation++;
  }
}
