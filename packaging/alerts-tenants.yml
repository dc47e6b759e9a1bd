# Further rules for Prometheus, for a shared ensemble. The label "key" has the tenant's name.
groups:
  - name: securekeeper-tenants
    rules:
      - alert: SecureKeeperTenantNotServed
        expr: securekeeper_tenant_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This replica does not serve a tenant. Run securekeeper tenant list for the cause.
      - alert: SecureKeeperTenantNearItsLimit
        expr: >
          securekeeper_tenant_nodes > 0.9 * securekeeper_tenant_max_nodes
          or securekeeper_tenant_bytes > 0.9 * securekeeper_tenant_max_bytes
          or securekeeper_tenant_connections > 0.9 * securekeeper_tenant_max_connections
          or securekeeper_tenant_watches > 0.9 * securekeeper_tenant_max_watches
          or securekeeper_tenant_archive > 0.9 * securekeeper_tenant_max_archive
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A tenant uses nine tenths of a limit. Run securekeeper tenant limits.
      - alert: SecureKeeperTenantDataFault
        expr: securekeeper_tenant_lies > 0 or increase(securekeeper_tenant_integrity_failures[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: A tenant's data or history has failed a check. Its owner can run securekeeper verify.
      - alert: SecureKeeperTenantCertificateExpiresSoon
        expr: (securekeeper_tenant_certificate_expiry_seconds > 0) - time() < 86400
        labels: {severity: warning}
        annotations:
          summary: A tenant's server certificate expires within a day. Its owner must run securekeeper provision.
