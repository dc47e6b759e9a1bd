# Further rules for Prometheus, for a verified deployment. docs/verified.md says what to do.
groups:
  - name: securekeeper-verified
    rules:
      # Not an increase, since the count can rise before the first scrape. A restart resets it.
      - alert: SecureKeeperLie
        expr: securekeeper_lies > 0
        labels: {severity: critical}
        annotations:
          summary: A lie was caught on this replica. The label "key" has its kind, and the log has more.
      - alert: SecureKeeperLedgerHalted
        expr: securekeeper_ledger_halted > 0
        labels: {severity: critical}
        annotations:
          summary: This replica's ledger has halted. Run securekeeper status for the zxid and the cause.
      - alert: SecureKeeperHistoryRefused
        expr: securekeeper_history_fault > securekeeper_ledger_halted
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This replica's data is not what the witnesses have, or its bundle is below the floor.
      - alert: SecureKeeperWitnessMajorityLost
        expr: securekeeper_witnesses_serving * 2 < securekeeper_witnesses
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: This replica reaches no majority of the witnesses, so it answers no write.
      - alert: SecureKeeperWitnessDown
        expr: securekeeper_witnesses_serving < securekeeper_witnesses
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A witness does not serve this replica. Run securekeeper status.
      - alert: SecureKeeperWitnessRolledBack
        expr: securekeeper_witnesses_rolled_back > 0
        labels: {severity: critical}
        annotations:
          summary: A witness's folder was rolled back. Run securekeeper witness replace.
      - alert: SecureKeeperWitnessLagging
        expr: securekeeper_witness_lag > 100000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The witness with the number in the label "key" is far behind this replica.
      - alert: SecureKeeperLedgerNearlyFull
        expr: securekeeper_ledger_nodes + securekeeper_kept_paths > 0.9 * securekeeper_ledger_max_nodes
        labels: {severity: warning}
        annotations:
          summary: The tree is near the limit at which creates fail.
      - alert: SecureKeeperArchiveGap
        expr: securekeeper_archive_missing_entries > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The archive lacks entries, and no other replica has given them. See docs/audit.md.
