# Example rules for Prometheus. They expect the replicas in a job called securekeeper.
groups:
  - name: securekeeper
    rules:
      - alert: SecureKeeperDown
        expr: up{job="securekeeper"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: This replica is down, or waits for keys. Run securekeeper status.
      - alert: SecureKeeperIntegrityFailure
        expr: increase(securekeeper_integrity_failures[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Stored data failed its check. Run securekeeper verify on a backup of this replica.
      - alert: SecureKeeperUnknownKey
        expr: increase(securekeeper_unknown_keys[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: This replica has an outdated bundle, or a key id is damaged. Run securekeeper provision.
      - alert: SecureKeeperCertificateExpiresSoon
        expr: securekeeper_certificate_expiry_seconds - time() < securekeeper_certificate_lifetime_seconds / 4
        labels: {severity: warning}
        annotations:
          summary: The server certificate is in the last quarter of its life. Run securekeeper provision.
      - alert: SecureKeeperFull
        expr: securekeeper_clients >= securekeeper_max_clients
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This replica refuses new clients. Raise securekeeper.maxEnclaves or securekeeper.clientsPerEnclave.
      - alert: SecureKeeperInsecurePlatform
        expr: securekeeper_insecure_platform > 0
        labels: {severity: warning}
        annotations:
          summary: This replica does not run on SGX hardware.
      - alert: SecureKeeperHandshakesFailing
        expr: increase(securekeeper_handshake_failures[10m]) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Clients fail their TLS handshakes. The label "key" has the reason.
      - alert: SecureKeeperRequestsDenied
        expr: increase(securekeeper_denials[10m]) > 100
        labels: {severity: info}
        annotations:
          summary: The enclave is refusing many requests.
