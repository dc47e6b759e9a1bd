import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.securekeeper.host.NativeFiles;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.State;

/** An owner's folder and one replica's zoo.cfg, for the build on the class path. */
record Deployment(Path owner, Path zooCfg, Path data, Address address) {
  static final Provisioner.Report PRINT =
      new Provisioner.Report() {
        @Override
        public void delivered(String replica, Delivery.Receipt receipt) {
          Script.say("delivered", receipt.serial(), receipt.writeKey(), receipt.entry().platform());
        }

        @Override
        public void failed(String replica, String why) {
          Script.say("not delivered", why.isEmpty());
        }
      };

  static Images images() throws IOException {
    return Images.in(NativeFiles.besideJar());
  }

  static Deployment create(Path folder, int port, String passphrase) throws IOException {
    Deployment made =
        new Deployment(
            folder.resolve("owner"),
            folder.resolve("zoo.cfg"),
            folder.resolve("data"),
            Address.parse("127.0.0.1:" + port));
    Set<String> measurements = new HashSet<>();
    for (Images.Kind kind : Images.Kind.values()) {
      measurements.add(HexFormat.of().formatHex(images().measurement(kind)));
    }
    OwnerFolder.create(
        made.owner, new OwnerFolder.Options(passphrase, true, measurements, List.of(), null));
    try (OwnerFolder owner = OwnerFolder.open(made.owner)) {
      owner.state().replicas.put(made.address.toString(), new State.Replica());
      owner.save();
      Files.write(
          made.zooCfg,
          List.of(
              "dataDir=" + made.data,
              "clientPortAddress=127.0.0.1",
              "clientPort=" + port,
              "admin.enableServer=false",
              "forceSync=no",
              "preAllocSize=256",
              "ssl.protocol=TLSv1.3",
              "securekeeper.warmEnclaves=1",
              "securekeeper.deployment=" + HexFormat.of().formatHex(owner.state().deployment())));
    }
    return made;
  }
}
