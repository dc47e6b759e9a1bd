package org.securekeeper.suite;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.securekeeper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Calls;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.PolicyModel;
import org.securekeeper.kit.PolicyModel.Client;
import org.securekeeper.kit.PolicyModel.Request;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.PolicyExplainer;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.policy.Policy;
import org.securekeeper.policy.Right;

/** The policy's language, and the enclave's verdicts against a model. */
class PolicyModelTest {
  /** Rules for nobody, and so many that each enclave narrows its bundle to its client. */
  private static final String PADDING =
      IntStream.range(0, 1000)
          .mapToObj("\n/padding-%d read: cn(\"nobody\")"::formatted)
          .collect(Collectors.joining());

  @TempDir static Path folder;
  static Pki ca;
  static final List<Pki> HOLDERS = new ArrayList<>();
  static final List<Client> CLIENTS = new ArrayList<>();

  @BeforeAll
  static void issueCertificates() throws Exception {
    ca = Pki.root("CN=Own CA", Terms.CA);
    Pki between = ca.issue("CN=Between,O=Example", Terms.CA);
    for (String[] name :
        new String[][] {{"ann", "Payments"}, {"zoë", "Payments"}, {"ann", "Ops"}}) {
      Pki holder =
          (HOLDERS.isEmpty() ? between : ca)
              .issue("CN=" + name[0] + ",OU=" + name[1], Terms.CLIENT);
      HOLDERS.add(holder);
      CLIENTS.add(new Client(name[0], name[1], holder.chain().get(0)));
    }
  }

  @Test
  void theEnclavesCodeAgreesWithTheModel() throws Exception {
    PolicyExplainer explainer =
        new PolicyExplainer(Images.in(Product.DIST.resolve("lib/native")), Instant.now());
    int allowed = 0;
    for (int seed = 0; seed < 1000; seed++) {
      PolicyModel model = new PolicyModel(seed, CLIENTS);
      try (Cipher enclave = explainer.load(Policy.parse(model.text()))) {
        for (int i = 0; i < 100; i++) {
          Client client = CLIENTS.get(i % 3);
          Request r = model.request();
          int bits = Right.valueOf(r.right().toUpperCase()).bits;
          var demand =
              new Cipher.Demand(
                  r.path(),
                  r.sequential(),
                  bits,
                  r.size() == null ? 0 : r.size(),
                  r.blind(),
                  r.ephemeral());
          boolean verdict = enclave.decide(client.certificate().getEncoded(), demand) != 0;
          if (verdict != model.allows(client, r)) {
            throw new AssertionError(
                "seed %d: %s of %s, %s is %s under%n%s"
                    .formatted(seed, r, client.cn(), client.ou(), verdict, model.text()));
          }
          allowed += verdict ? 1 : 0;
        }
      }
    }
    assertThat(allowed).isBetween(15_000, 85_000);
  }

  private static int send(RawClient client, Request r, int turn) throws IOException {
    int version = r.blind() ? -1 : 7;
    return switch (r.right()) {
      case "see" ->
          client.call(
              List.of(
                      OpCode.exists,
                      OpCode.getChildren,
                      OpCode.getChildren2,
                      OpCode.sync,
                      OpCode.getAllChildrenNumber)
                  .get(turn % 5),
              new GetDataRequest(r.path(), false));
      case "read" -> client.call(OpCode.getData, new GetDataRequest(r.path(), false));
      case "create" ->
          client.call(
              OpCode.create2,
              new CreateRequest(
                  r.path(),
                  new byte[r.size()],
                  OPEN_ACL_UNSAFE,
                  (r.sequential() ? 2 : 0) + (r.ephemeral() ? 1 : 0)));
      case "write" ->
          client.call(OpCode.setData, new SetDataRequest(r.path(), new byte[r.size()], version));
      case "delete" -> client.call(OpCode.delete, new DeleteRequest(r.path(), version));
      default -> client.call(OpCode.setACL, new SetACLRequest(r.path(), OPEN_ACL_UNSAFE, version));
    };
  }

  @Test
  void aRealServerAgreesWithTheModelOnLiveConnections() throws Exception {
    Ensemble.initOwner(folder, ca);
    try (Ensemble ours = new Ensemble(folder, 1, Options.of("skipACL=yes"))) {
      List<RawClient> live = new ArrayList<>();
      for (Pki holder : HOLDERS) {
        Credentials credentials =
            holder.credentials(
                folder.resolve("client-" + live.size()), folder.resolve("client/ca.pem"));
        live.add(new RawClient(credentials.sslContext(true), ours.port()));
        live.get(live.size() - 1).connect(0, new byte[16]);
      }
      for (int seed = 0; seed < 20; seed++) {
        PolicyModel model = new PolicyModel(seed, CLIENTS);
        try (OwnerFolder owner = OwnerFolder.open(ours.owner())) {
          owner.save(owner.state().withPolicy(model.text() + (seed % 4 < 2 ? "" : PADDING)));
          Delivery.of(owner, owner.secrets(null))
              .deliver(Address.parse(ours.address(1)), Replicas.Replica.NEW);
        }
        for (int i = 0; i < 150; i++) {
          Request request = model.request();
          assertThat(send(live.get(i % 3), request, i) != -102)
              .as("seed %d: %s under%n%s", seed, request, model.text())
              .isEqualTo(model.allows(CLIENTS.get(i % 3), request));
        }
      }
      ours.asOwner("client", "revoke", "dev").ok();
      ours.asOwner("provision").ok();
      new Calls(ours, folder).assertRefused(ours.credentials(), "certificate_revoked");
      new Calls(ours, folder).assertAccepted(HOLDERS.get(0));
    }
  }

  @Test
  void theLargestPolicyIsAcceptedByTheEnclaveAndOneBeyondIsRefused() throws Exception {
    PolicyExplainer explainer =
        new PolicyExplainer(Images.in(Product.DIST.resolve("lib/native")), Instant.now());
    String rules =
        String.join(
            "", IntStream.range(0, 9998).mapToObj(i -> "/r" + i + " read: anyone\n").toList());
    String deep = "/a".repeat(64) + " read: anyone\n";
    String nested =
        "/n read: "
            + "anyone or anyone and (".repeat(16)
            + "anyone or anyone and anyone"
            + ")".repeat(16)
            + "\n";
    explainer.load(Policy.parse(rules + deep + nested)).close();
    assertThatThrownBy(() -> Policy.parse(rules + deep + nested + deep))
        .hasMessageContainingAll("line 10001", "10,000 rules");
    assertThatThrownBy(() -> Policy.parse("/a" + deep)).hasMessageContaining("64 names");
    assertThatThrownBy(() -> Policy.parse("/n read: " + "(".repeat(1_000_000)))
        .hasMessageContaining("16 deep");
  }

  @Test
  void explainNamesTheRuleOrWhyNoneAllows() throws Exception {
    Path policy =
        Files.writeString(
            folder.resolve("policy"),
            "\uFEFF# rules\r\n/app/** read: cn(\"zoë\")\r\n/app/** write:\tanyone and size <= 9\r\n");
    Path zoe = HOLDERS.get(1).writeTo(folder.resolve("zoe")).resolve("cert.pem");
    assertThat(securekeeper("policy", "explain", policy, "--cert", zoe, "read", "/app/x").ok())
        .isEqualTo("allowed\n  line 2: /app/** read: cn(\"zoë\")\n");
    assertThat(
            securekeeper(
                    "policy", "explain", policy, "--cert", zoe, "write", "/app/x", "--size", 10)
                .failed())
        .contains(
            "denied", "the right is not given by line 2", "the condition is not met in line 3");
    assertThat(securekeeper("policy", "explain", policy, "--cert", zoe, "see", "/other").failed())
        .contains("no rule's path matches");
  }

  @Test
  void everyPolicyInTheManualParses() throws Exception {
    var blocks =
        Pattern.compile("(?s)```policy\n(.*?)```")
            .matcher(Product.read(Product.ROOT.resolve("docs/policy.md")))
            .results()
            .toList();
    assertThat(blocks).hasSizeGreaterThan(2);
    for (var block : blocks) {
      assertThat(Policy.parse(block.group(1)).rules()).isNotEmpty();
    }
  }
}
