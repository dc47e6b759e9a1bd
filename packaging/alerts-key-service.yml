# Further rules for Prometheus, for key services. docs/key-service.md says what to do.
# The first rule expects their scrape job to have the name securekeeper-key-service.
groups:
  - name: securekeeper-key-service
    rules:
      - alert: SecureKeeperKeyServiceDown
        expr: up{job="securekeeper-key-service"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: This key service does not answer.
      - alert: SecureKeeperKeyServiceSealed
        expr: securekeeper_service_sealed > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This key service renews no certificate until members run securekeeper unseal.
      - alert: SecureKeeperKeyServiceFailing
        expr: securekeeper_service_failing > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: This key service provisions nothing. Its log says why.
      - alert: SecureKeeperKeyServiceUnfinished
        expr: securekeeper_service_unfinished > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A floor, a witness or a CRL is not up to date, so a revocation may not be enforced.
      - alert: SecureKeeperReplicaNotProvisioned
        expr: securekeeper_service_replicas{condition="outdated"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A replica answers, and does not get or take its bundle. The key service's log says why.
      - alert: SecureKeeperShareRefused
        expr: increase(securekeeper_service_refused_shares_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A member's share was wrong, or this key service's folder is older than the member's.
