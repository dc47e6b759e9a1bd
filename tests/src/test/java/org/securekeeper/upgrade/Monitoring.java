package org.securekeeper.upgrade;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.WarmJvm;

/**
 * What dashboards and probes read: the names in `mntr`, labels included, and the JSON type of each
 * member of `status --json`. A metric with labels shows only once it has counted something.
 */
record Monitoring(List<String> metrics, Map<String, String> status) {
  /** Of the first replica, with the `status` command of {@code build}. */
  static Monitoring read(Ensemble ensemble, Build build) throws Exception {
    List<String> metrics =
        ensemble
            .word(1, "mntr")
            .lines()
            .map(line -> line.split("\t")[0])
            .filter(name -> name.contains("securekeeper"))
            .toList();
    JsonNode status =
        new ObjectMapper().readTree(WarmJvm.run(build, "status", "--json", ensemble.address(1)));
    Map<String, String> types = new TreeMap<>();
    status.path(0).forEachEntry((name, value) -> types.put(name, value.getNodeType().name()));
    return new Monitoring(metrics, types);
  }
}
