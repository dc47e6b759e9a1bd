# What a replica needs on SGX hardware. The resources are those of Intel's SGX device plugin.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: securekeeper
spec:
  template:
    spec:
      # Unless the container runtime has device_ownership_from_security_context, give the numbers
      # that the groups sgx and sgx_prv have on the nodes:
      # securityContext: {supplementalGroups: [SGX, SGX_PRV]}
      containers:
        - name: replica
          env:
            - {name: QCNL_CONF_PATH, value: /etc/securekeeper/sgx_default_qcnl.conf}
            # The quote provider keeps the machine's certificate here.
            - {name: AZDCAP_CACHE, value: /tmp}
          resources:
            limits:
              sgx.intel.com/enclave: 1
              sgx.intel.com/provision: 1
              # Protected memory. Expect about 1 MiB for each client.
              sgx.intel.com/epc: 512Mi
