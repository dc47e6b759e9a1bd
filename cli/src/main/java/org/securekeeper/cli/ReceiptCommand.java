package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SignatureException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.Receipt;
import org.securekeeper.client.TrustedWitnesses;
import org.securekeeper.client.internal.receipt.SavedText;
import org.securekeeper.client.internal.receipt.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "receipt",
    description = "Get and verify proofs of who wrote what.",
    subcommands = {ReceiptCommand.Get.class, ReceiptCommand.Verify.class})
final class ReceiptCommand {
  @Command(
      name = "get",
      description =
          "Fetch the receipt of a write. It is verified first, if the client's folder has"
              + " witnesses.txt.")
  static final class Get implements Callable<Integer> {
    @Mixin CredentialOptions credentials;

    @Option(
        names = "--server",
        paramLabel = "HOST:PORT,...",
        defaultValue = "localhost:2181",
        description = "Default: ${DEFAULT-VALUE}.")
    String servers;

    @Option(names = "--out", paramLabel = "FILE", description = "Default: the standard output.")
    @Nullable Path out;

    @Parameters(
        paramLabel = "ZXID",
        converter = ZxidConverter.class,
        description = "The write's zxid, such as a node's mZxid, as 0x... or in decimal.")
    long zxid;

    @Override
    public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
      credentials.read().install();
      Path trust = credentials.folder.resolve("witnesses.txt");
      TrustedWitnesses witnesses =
          credentials.certificate == null && Files.exists(trust)
              ? TrustedWitnesses.load(trust)
              : null;
      byte[] receipt = ReceiptFetcher.fetch(servers, zxid);
      if (witnesses != null) {
        checkZxid(Receipt.verify(receipt, witnesses));
      }
      write(receipt);
      if (witnesses == null) {
        System.err.println(
            "The receipt is not verified, since no client folder has witnesses.txt. Check it with"
                + " `securekeeper receipt verify`.");
      } else if (out != null) {
        System.out.println(
            "Verified the receipt, and wrote " + Terminal.escaped(out.toString()) + ".");
      }
      return 0;
    }

    private void checkZxid(Receipt receipt) throws SignatureException {
      if (receipt.zxid() != zxid) {
        throw new SignatureException(
            "The replica sent the receipt of 0x%x in place of 0x%x."
                .formatted(receipt.zxid(), zxid));
      }
    }

    private void write(byte[] receipt) throws IOException {
      if (out != null) {
        Files.write(out, receipt);
        return;
      }
      System.out.writeBytes(receipt);
      if (System.out.checkError()) {
        throw new BadInputException("Cannot write the receipt to the standard output.");
      }
    }
  }

  @Command(
      name = "verify",
      description = "Check a receipt, and print who wrote what. It needs no secret and no network.")
  static final class Verify implements Callable<Integer> {
    private static final int MAX_DATA_BYTES = 256 << 20;

    @Parameters(paramLabel = "FILE", description = "The receipt.")
    Path file;

    @Option(
        names = "--trust",
        required = true,
        paramLabel = "WITNESSES",
        description = "The owner's witnesses.txt.")
    Path trust;

    @Option(
        names = "--data",
        paramLabel = "FILE",
        description = "Also check that the write had exactly these bytes as a payload.")
    @Nullable Path data;

    @Override
    public Integer call() throws IOException, GeneralSecurityException {
      Receipt receipt = Receipt.verify(file, TrustedWitnesses.load(trust));
      List<String> holders = data == null ? List.of() : pathsWrittenWith(data, receipt);
      System.out.printf("The receipt of zxid 0x%x is valid.%n", receipt.zxid());
      print("Writer", receipt.writer().getName());
      print("Key", receipt.writerKey());
      for (Receipt.Operation operation : receipt.operations()) {
        print("Operation", operation.name() + " " + doubleBackslashes(operation.path()));
        operation.payloadHash().ifPresent(hash -> print("Payload", hash));
      }
      print("Witnessed", receipt.witnessedAt() + " by " + String.join(", ", receipt.witnesses()));
      print("History", receipt.origin());
      holders.forEach(path -> print("Data", "matches the payload of " + doubleBackslashes(path)));
      return 0;
    }

    private static List<String> pathsWrittenWith(Path data, Receipt receipt)
        throws IOException, SignatureException {
      byte[] bytes = SavedText.read(data, MAX_DATA_BYTES, "the file of --data");
      String hash = "sha256:" + HexFormat.of().formatHex(Sha256.of(bytes));
      List<String> paths =
          receipt.operations().stream()
              .filter(operation -> operation.payloadHash().equals(Optional.of(hash)))
              .map(Receipt.Operation::path)
              .toList();
      if (paths.isEmpty()) {
        throw new SignatureException(
            ("The receipt is valid, but %s is not a payload of that write. Every byte counts,"
                    + " also a final newline.")
                .formatted(data));
      }
      return paths;
    }

    /** So that a path cannot imitate an escape. A subject has its backslashes doubled already. */
    private static String doubleBackslashes(String path) {
      return path.replace("\\", "\\\\");
    }

    private static void print(String label, String text) {
      System.out.printf("%-10s %s%n", label + ":", Terminal.escaped(text));
    }
  }
}
