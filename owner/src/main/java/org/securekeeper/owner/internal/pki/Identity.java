package org.securekeeper.owner.internal.pki;

import io.netty.util.NetUtil;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Whom a certificate names: its subject, and its alternative names. */
public record Identity(X500Name subject, List<GeneralName> names) {
  public Identity {
    names = List.copyOf(names);
  }

  /** With the subject CN={@code name}, and nothing else. */
  public static Identity of(String name) {
    return new Identity(
        new X500NameBuilder().addRDN(BCStyle.CN, new DERUTF8String(name)).build(), List.of());
  }

  /** {@code text} is a subject as an x509 ACL spells it. */
  public Identity withSubject(String text) throws BadInputException {
    try {
      X500Name parsed = X500Name.getInstance(new X500Principal(text).getEncoded());
      if (parsed.getRDNs().length > 0) {
        return new Identity(parsed, names);
      }
      throw new BadInputException("A subject cannot be empty.");
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "\"" + text + "\" is not a subject such as \"CN=kafka,OU=Data,O=Example\".", e);
    }
  }

  /** Each of {@code texts} is DNS:, IP:, URI: or email:, and a value. */
  public Identity withNames(List<String> texts) throws BadInputException {
    List<GeneralName> parsed = new ArrayList<>();
    for (String text : texts) {
      parsed.add(parse(text.strip()));
    }
    return new Identity(subject, parsed);
  }

  /** With the names of hosts, each of which is a DNS name or an IP address. */
  public Identity withHosts(Iterable<String> hosts) {
    List<GeneralName> parsed = new ArrayList<>();
    hosts.forEach(host -> parsed.add(host(host)));
    return new Identity(subject, parsed);
  }

  private static GeneralName host(String host) {
    byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
    return address != null
        ? new GeneralName(GeneralName.iPAddress, new DEROctetString(address))
        : new GeneralName(GeneralName.dNSName, host);
  }

  private static GeneralName parse(String text) throws BadInputException {
    String[] parts = text.split(":", 2);
    String value = parts[parts.length - 1];
    boolean address = NetUtil.createByteArrayFromIpAddressString(value) != null;
    String kind = parts.length == 2 && value.matches("[!-~]+") ? parts[0] : "";
    GeneralName name =
        switch (kind.toLowerCase(Locale.ROOT)) {
          case "dns" -> Address.isName(value) && !address ? host(value) : null;
          case "ip" -> address ? host(value) : null;
          case "email" ->
              value.matches("[^@,]+@[^@,]+")
                  ? new GeneralName(GeneralName.rfc822Name, value)
                  : null;
          case "uri" ->
              isUri(value) ? new GeneralName(GeneralName.uniformResourceIdentifier, value) : null;
          default -> null;
        };
    if (name == null) {
      throw new BadInputException(
          "\"" + text + "\" is not one DNS:NAME, IP:ADDRESS, URI:URI or email:ADDRESS, in ASCII.");
    }
    return name;
  }

  private static boolean isUri(String text) {
    try {
      return new URI(text).isAbsolute();
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** The alternative names, in the form that {@link #withNames} takes. */
  public List<String> nameTexts() {
    return names.stream().map(Identity::text).toList();
  }

  private static String text(GeneralName name) {
    return switch (name.getTagNo()) {
      case GeneralName.dNSName -> "DNS:" + name.getName();
      case GeneralName.rfc822Name -> "email:" + name.getName();
      case GeneralName.uniformResourceIdentifier -> "URI:" + name.getName();
      case GeneralName.iPAddress ->
          "IP:" + NetUtil.bytesToIpAddress(ASN1OctetString.getInstance(name.getName()).getOctets());
      default -> name.toString();
    };
  }
}
