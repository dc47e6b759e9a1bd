package org.securekeeper.kit;

import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.securekeeper.jni.Images;

/** A random policy, as text and as the plainest reading of docs/policy.md. It shares no code. */
public final class PolicyModel {
  public record Client(String cn, String ou, X509Certificate certificate) {}

  /** {@code size} is null where the question is only what the client may see. */
  public record Request(
      String right,
      String path,
      boolean sequential,
      Integer size,
      boolean blind,
      boolean ephemeral) {}

  private record Condition(String text, BiPredicate<Client, Request> holds) {}

  private record Rule(
      List<String> names, boolean andBelow, Set<String> rights, Condition condition) {}

  public static final List<String> RIGHTS =
      List.of("see", "read", "create", "write", "delete", "admin");
  private static final List<String> NAMES = List.of("a", "b", "ab", "a-", "é x", "ba0");
  private static final List<String> WILD = List.of("*", "a*", "*b", "*a*", "a-*", "a*0", "é*x");

  private final Random random;
  private final List<Client> clients;
  private final List<Condition> groups = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();

  public PolicyModel(long seed, List<Client> clients) {
    this.random = new Random(seed);
    this.clients = clients;
    for (int i = random.nextInt(3); i > 0; i--) {
      Condition group = condition(2, false);
      text.append("group g").append(groups.size()).append(" = ").append(group.text()).append('\n');
      groups.add(group);
    }
    for (int i = 1 + random.nextInt(10); i > 0; i--) {
      List<String> names =
          Stream.generate(() -> pick(random.nextInt(3) == 0 ? WILD : NAMES))
              .limit(random.nextInt(20) == 0 ? 0 : 1 + random.nextInt(3))
              .toList();
      Set<String> rights =
          Stream.generate(() -> random.nextInt(6) == 0 ? "all" : pick(RIGHTS))
              .limit(2)
              .collect(Collectors.toSet());
      Rule rule = new Rule(names, random.nextBoolean(), rights, condition(3, true));
      String path =
          names.stream().map(name -> "/" + name).collect(Collectors.joining())
              + (rule.andBelow() ? "/**" : names.isEmpty() ? "/" : "");
      text.append(
          "\"%s\"\t%s: %s # a comment\r\n"
              .formatted(path, String.join(", ", rights), rule.condition().text()));
      rules.add(rule);
    }
  }

  public String text() {
    return text.toString();
  }

  private Condition condition(int depth, boolean ofRequest) {
    Client one = pick(clients);
    int bound = 1 + random.nextInt(4);
    return switch (random.nextInt(depth == 0 ? 13 : 19)) {
      case 0, 1 -> new Condition("anyone", (c, r) -> true);
      case 2 -> new Condition("cn(\"" + one.cn() + "\")", (c, r) -> c.cn().equals(one.cn()));
      case 3 -> new Condition("ou(\"" + one.ou() + "\")", (c, r) -> c.ou().equals(one.ou()));
      case 4 ->
          new Condition(
              "subject(\"CN=" + one.cn() + ", OU=" + one.ou() + "\")",
              (c, r) -> c.cn().equals(one.cn()) && c.ou().equals(one.ou()));
      case 5 ->
          new Condition(
              "issuer(\"" + one.certificate().getIssuerX500Principal() + "\")",
              (c, r) ->
                  c.certificate()
                      .getIssuerX500Principal()
                      .equals(one.certificate().getIssuerX500Principal()));
      case 6 ->
          new Condition(
              "key(\"sha256:"
                  + HexFormat.of()
                      .formatHex(Images.sha256(one.certificate().getPublicKey().getEncoded()))
                  + "\")",
              (c, r) -> c == one);
      case 7 -> {
        String name = pick(List.of("localhost", "127.0.0.1", "elsewhere", "127.0.0.2"));
        yield new Condition(
            "san(\"" + name + "\")",
            (c, r) -> name.equals("localhost") || name.equals("127.0.0.1"));
      }
      case 8 -> {
        boolean past = random.nextBoolean();
        yield new Condition(
            "after(\"" + Instant.now().plusSeconds(past ? -3600 : 3600) + "\")", (c, r) -> past);
      }
      case 9 -> {
        int index = random.nextInt(groups.size() + 1);
        yield index == groups.size()
            ? condition(depth, ofRequest)
            : new Condition("group(g" + index + ")", groups.get(index).holds());
      }
      case 10, 11, 12 ->
          ofRequest
              ? pick(
                  List.of(
                      ofRequest("size <= " + bound, r -> r.size() <= bound),
                          ofRequest("size<" + bound, r -> r.size() < bound),
                      ofRequest("size >= " + bound, r -> r.size() >= bound),
                          ofRequest("size > " + bound, r -> r.size() > bound),
                      ofRequest("checksVersion", r -> !r.blind()),
                          ofRequest("ephemeral", Request::ephemeral)))
              : condition(depth, false);
      default -> {
        Condition a = condition(depth - 1, ofRequest);
        Condition b = condition(depth - 1, ofRequest);
        Condition c = condition(0, ofRequest);
        yield pick(
            List.of(
                new Condition("(" + a.text() + " and " + b.text() + ")", a.holds().and(b.holds())),
                new Condition("(" + a.text() + " or " + b.text() + ")", a.holds().or(b.holds())),
                new Condition(
                    "(" + a.text() + " or " + b.text() + " and " + c.text() + ")",
                    a.holds().or(b.holds().and(c.holds())))));
      }
    };
  }

  private static Condition ofRequest(String text, Predicate<Request> holds) {
    return new Condition(text, (client, request) -> request.size() == null || holds.test(request));
  }

  public Request request() {
    String right = pick(RIGHTS);
    List<String> like = pick(rules).names();
    StringBuilder path = new StringBuilder(random.nextInt(10) == 0 ? "/zookeeper/quota" : "");
    for (int i = 0, depth = Math.max(0, like.size() - 1 + random.nextInt(3)); i < depth; i++) {
      path.append('/')
          .append(
              i < like.size() && !like.get(i).contains("*") && random.nextInt(5) > 0
                  ? like.get(i)
                  : pick(NAMES));
    }
    boolean creates = right.equals("create");
    boolean sequential = creates && random.nextInt(3) == 0;
    String special = pick(List.of("/zookeeper", "/zookeeper/config", "/zookeeper/securekeeper"));
    return new Request(
        right,
        random.nextInt(30) == 0 && !creates && !right.equals("write")
            ? special
            : path.isEmpty() ? "/" : path.toString(),
        sequential,
        right.equals("see")
            ? null
            : creates || right.equals("write") ? random.nextInt(6) : (Integer) 0,
        List.of("write", "delete", "admin").contains(right) && random.nextBoolean(),
        creates && random.nextBoolean());
  }

  public boolean allows(Client client, Request request) {
    // No pattern here mentions a digit but 0, so these two stand for every number.
    return request.sequential()
        ? allows(client, request, request.path() + "0000000000")
            && allows(client, request, request.path() + "1111111111")
        : allows(client, request, request.path());
  }

  private boolean allows(Client client, Request request, String path) {
    String right = request.right();
    if (path.equals("/zookeeper/securekeeper")) {
      return false;
    }
    if (path.equals("/zookeeper/quota") || path.startsWith("/zookeeper/quota/")) {
      Request asAdmin =
          new Request("admin", path, false, request.size(), request.blind(), request.ephemeral());
      return anyRule(client, asAdmin, path.substring("/zookeeper/quota".length()));
    }
    if (right.equals("see")
        ? List.of("/", "/zookeeper", "/zookeeper/config").contains(path)
        : right.equals("read") && path.equals("/zookeeper/config")) {
      return true;
    }
    return anyRule(client, request, path);
  }

  private boolean anyRule(Client client, Request request, String path) {
    List<String> names = path.length() <= 1 ? List.of() : List.of(path.substring(1).split("/"));
    boolean see = request.right().equals("see");
    for (Rule rule : rules) {
      int depth = rule.names().size();
      boolean applies = names.size() == depth || (names.size() > depth ? rule.andBelow() : see);
      for (int i = 0; i < Math.min(depth, names.size()); i++) {
        applies &= names.get(i).matches(rule.names().get(i).replace("*", ".*"));
      }
      if (applies
          && (see || rule.rights().contains("all") || rule.rights().contains(request.right()))
          && rule.condition().holds().test(client, request)) {
        return true;
      }
    }
    return false;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
