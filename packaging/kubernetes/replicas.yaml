apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: securekeeper
spec:
  serviceName: securekeeper
  replicas: 3
  # No replica is ready without a quorum, so none may wait for the one before it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper}
  template:
    metadata:
      labels: {app.kubernetes.io/name: securekeeper}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: securekeeper}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would open the keys to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: replica
          image: securekeeper
          command: [sh, /etc/securekeeper/start.sh]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            # The rest of the memory is for the enclaves and the network's buffers.
            - {name: SECUREKEEPER_JVM_FLAGS, value: "-XX:MaxRAMPercentage=50"}
          ports:
            - {name: client, containerPort: 2181}
            - {name: quorum, containerPort: 2888}
            - {name: election, containerPort: 3888}
            - {name: probes, containerPort: 8081}
          startupProbe:
            httpGet: {path: /alive, port: probes}
            periodSeconds: 2
            failureThreshold: 60
          # Never /ready: a restart brings neither keys nor a quorum.
          livenessProbe:
            httpGet: {path: /alive, port: probes}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: probes}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/securekeeper, readOnly: true}
            - {name: data, mountPath: /volumes/data}
            - {name: keys, mountPath: /volumes/keys}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: securekeeper}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
    # Apart from the data, so that a snapshot of the data's volume holds no key.
    - metadata: {name: keys}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: securekeeper
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper}
