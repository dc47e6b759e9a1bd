apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: witness
spec:
  serviceName: witness
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper-witness}
  template:
    metadata:
      labels: {app.kubernetes.io/name: securekeeper-witness}
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: securekeeper-witness}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: witness
          image: securekeeper
          command: [sh, /etc/witness/witness.sh]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: witness, containerPort: 2281}
          readinessProbe:
            tcpSocket: {port: witness}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/witness, readOnly: true}
            - {name: witness, mountPath: /volumes/witness}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: witness}
        - name: tmp
          emptyDir: {medium: Memory}
  # Never restore one of these volumes from a snapshot: replace its witness.
  volumeClaimTemplates:
    - metadata: {name: witness}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: witness
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper-witness}
---
# Each witness has an address of its own, which the replicas and the owner must reach.
apiVersion: v1
kind: Service
metadata:
  name: witness-0
spec:
  type: LoadBalancer
  selector: {statefulset.kubernetes.io/pod-name: witness-0}
  ports:
    - {name: witness, port: 2281}
---
apiVersion: v1
kind: Service
metadata:
  name: witness-1
spec:
  type: LoadBalancer
  selector: {statefulset.kubernetes.io/pod-name: witness-1}
  ports:
    - {name: witness, port: 2281}
---
apiVersion: v1
kind: Service
metadata:
  name: witness-2
spec:
  type: LoadBalancer
  selector: {statefulset.kubernetes.io/pod-name: witness-2}
  ports:
    - {name: witness, port: 2281}
