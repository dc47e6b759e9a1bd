apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: key-service
spec:
  serviceName: key-service
  replicas: 2
  podManagementPolicy: Parallel
  # A new pod is sealed, so members choose when one is replaced.
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper-key-service}
  template:
    metadata:
      labels: {app.kubernetes.io/name: securekeeper-key-service}
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchExpressions:
                  - key: app.kubernetes.io/name
                    operator: In
                    values: [securekeeper-key-service, securekeeper]
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: serve
          image: securekeeper
          command: [sh, /etc/key-service/serve.sh]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: SECUREKEEPER_PASSPHRASE
              valueFrom:
                secretKeyRef: {name: key-service, key: passphrase}
          ports:
            - {name: members, containerPort: 2381}
            - {name: probes, containerPort: 8082}
          # It allows a week for the members to approve this pod.
          startupProbe:
            httpGet: {path: /alive, port: probes}
            failureThreshold: 60480
          # A restart seals it, so this is patient.
          livenessProbe:
            httpGet: {path: /alive, port: probes}
            timeoutSeconds: 5
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /ready, port: probes}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/key-service, readOnly: true}
            - {name: keys, mountPath: /volumes/keys}
            - {name: tmp, mountPath: /tmp}
        - name: sync
          image: securekeeper
          command: [sh, /etc/key-service/sync.sh]
          env:
            - name: REPOSITORY
              valueFrom:
                secretKeyRef: {name: key-service, key: repository}
            - {name: EMAIL, value: key-service@example.org}
            - {name: GIT_AUTHOR_NAME, value: Key service}
            - {name: GIT_COMMITTER_NAME, value: Key service}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/key-service, readOnly: true}
            - {name: keys, mountPath: /volumes/keys}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: key-service}
        - name: tmp
          emptyDir: {medium: Memory}
  volumeClaimTemplates:
    - metadata: {name: keys}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: key-service
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper-key-service}
---
# Each has an address of its own. Members must reach it while it is sealed, and so not ready.
apiVersion: v1
kind: Service
metadata:
  name: key-service-0
spec:
  type: LoadBalancer
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: key-service-0}
  ports:
    - {name: members, port: 2381}
---
apiVersion: v1
kind: Service
metadata:
  name: key-service-1
spec:
  type: LoadBalancer
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: key-service-1}
  ports:
    - {name: members, port: 2381}
