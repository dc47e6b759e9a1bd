# Example rules for Prometheus.
groups:
  - name: securekeeper
    rules:
      - alert: SecureKeeperIntegrityFailure
        expr: delta(securekeeper_integrity_failures[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Stored data failed its check. Run securekeeper verify on a backup of this replica.
      - alert: SecureKeeperCertificateExpiresSoon
        expr: securekeeper_certificate_expiry_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The server certificate ends within two weeks. Run securekeeper provision.
      - alert: SecureKeeperInsecurePlatform
        expr: securekeeper_insecure_platform > 0
        labels: {severity: warning}
        annotations:
          summary: This replica does not run on SGX hardware.
      - alert: SecureKeeperHandshakesFailing
        expr: delta(securekeeper_handshake_failures[10m]) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Clients fail their TLS handshakes. The label "key" has the reason.
      - alert: SecureKeeperRequestsDenied
        expr: delta(securekeeper_denials[10m]) > 100
        labels: {severity: info}
        annotations:
          summary: The enclave is refusing many requests.
