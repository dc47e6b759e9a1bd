package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.provisioning.Patrol;
import org.securekeeper.owner.internal.service.ServiceLink;
import org.securekeeper.owner.internal.service.ServiceStatus;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;

/**
 * One key service, as {@code status} shows it.
 *
 * @param given the members whose shares it holds while it is sealed
 * @param current how many replicas had its present bundle in its last round
 */
record ServiceRow(
    String service,
    String address,
    boolean alive,
    boolean sealed,
    boolean ready,
    List<String> given,
    int charter,
    long current,
    String problem) {
  static List<ServiceRow> askAll(Meeting meeting) throws IOException, GeneralSecurityException {
    List<ServiceRow> rows = new ArrayList<>();
    for (Council.Service one : meeting.council().services()) {
      String name = one.card().name();
      try {
        ServiceStatus status =
            new ServiceLink(
                    Address.parse(one.address()),
                    meeting.present().get(0),
                    meeting.store().governance())
                .status();
        String rest =
            status.sealed()
                ? meeting.council().shortfall(status.given(), "given a share")
                : status.unfinished();
        String problem = status.problem().isEmpty() ? rest : status.problem();
        rows.add(
            new ServiceRow(
                name,
                one.address(),
                true,
                status.sealed(),
                problem.isEmpty(),
                status.given(),
                status.charter(),
                status.count(Patrol.Condition.CURRENT),
                problem));
      } catch (RefusedException | UnreachableException e) {
        rows.add(
            new ServiceRow(
                name,
                one.address(),
                false,
                true,
                false,
                List.of(),
                0,
                0,
                String.valueOf(e.getMessage())));
      }
    }
    return rows;
  }

  static Table table(List<ServiceRow> rows) {
    Table table = new Table("KEY SERVICE", "ADDRESS", "STATE", "CHARTER", "CURRENT REPLICAS", "");
    for (ServiceRow row : rows) {
      table.add(
          row.service,
          row.address,
          !row.alive ? "down" : row.sealed ? "sealed" : row.ready ? "ready" : "unsealed",
          row.alive ? row.charter : "",
          row.sealed ? "" : row.current,
          Terminal.escaped(row.problem));
    }
    return table;
  }
}
