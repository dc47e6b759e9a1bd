package org.securekeeper.owner.internal.service;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.meeting.Release;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;

/**
 * A member's calls to one key service. Nothing is sent before the service has proved a key that the
 * member's own charter names.
 */
public record ServiceLink(Address address, Keyholder member, Governance known) {
  private static final int CONNECT_MILLIS = 5000;

  public ServiceStatus status() throws IOException, GeneralSecurityException {
    return call(ServiceMessages.Verb.STATUS, List.of(), "").status();
  }

  public ServiceStatus unseal(Release release) throws IOException, GeneralSecurityException {
    return call(ServiceMessages.Verb.UNSEAL, List.of(release), "").status();
  }

  public ServiceStatus seal() throws IOException, GeneralSecurityException {
    return call(ServiceMessages.Verb.SEAL, List.of(), "").status();
  }

  public ClientFolder.Issued certify(Grant grant) throws IOException, GeneralSecurityException {
    return call(ServiceMessages.Verb.CERTIFY, List.of(), grant.id()).issued().stream()
        .findFirst()
        .orElseThrow(
            () ->
                new RefusedException(
                    "The key service at " + address + " has sent no certificate."));
  }

  private ServiceMessages.Answer call(
      ServiceMessages.Verb verb, List<Release> releases, String grant)
      throws IOException, GeneralSecurityException {
    SSLContext tls =
        PinnedTls.context(
            member,
            shown ->
                known.council().services().stream()
                    .anyMatch(one -> one.card().certificate().equals(shown)));
    String service = "The key service at " + address;
    byte[] answer;
    try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket()) {
      connect(socket);
      answer =
          exchange(
              socket,
              Documents.compact(
                  new ServiceMessages.Call(
                      ServiceMessages.VERSION, verb, releases, grant, known.seen())));
    }
    ServiceMessages.Answer read =
        Documents.parse(answer, service + "'s answer", ServiceMessages.Answer.class);
    if (!read.refusal().isEmpty()) {
      throw new RefusedException(service + " refuses. " + read.refusal());
    }
    return read;
  }

  private void connect(SSLSocket socket) throws IOException {
    try {
      socket.setEnabledProtocols(new String[] {PinnedTls.PROTOCOL});
      socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      socket.setSoTimeout(2 * CONNECT_MILLIS);
      socket.startHandshake();
    } catch (IOException e) {
      if (e.getCause() instanceof PinnedTls.StrangerException stranger) {
        throw new RefusedException(
            "%s is a false key service: its certificate, %s, is not in the charter. It was sent nothing."
                .formatted(address, stranger.getMessage()));
      }
      throw new UnreachableException(
          "No key service answers at %s (%s).".formatted(address, e.getMessage()), e);
    }
  }

  /** In TLS 1.3 a client hears only now that its certificate was refused. */
  private byte[] exchange(SSLSocket socket, byte[] call) throws IOException {
    try {
      socket.setSoTimeout(ServiceMessages.CONNECTION_SECONDS * 1000);
      socket.getOutputStream().write(WireWriter.join(List.of(call)));
      DataInputStream input = new DataInputStream(socket.getInputStream());
      return input.readNBytes(Math.max(0, Math.min(input.readInt(), ServiceMessages.SIZE_MAX)));
    } catch (SocketTimeoutException e) {
      throw new UnreachableException(
          "The key service at " + address + " has not answered in time.", e);
    } catch (IOException e) {
      throw new UnreachableException(
          "The key service at %s has hung up (%s). Its copy of the folder may not have %s as a member yet."
              .formatted(address, e.getMessage(), member.name()),
          e);
    }
  }
}
