# A StatefulSet, since there must never be two at work on the owner's folder.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: provisioner
spec:
  serviceName: provisioner
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: securekeeper-provisioner}
  template:
    metadata:
      labels: {app.kubernetes.io/name: securekeeper-provisioner}
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: provisioner
          image: securekeeper
          command: [sh, /etc/provisioner/provision.sh]
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            # A variable, so that the owner's commands under "kubectl exec" have it too.
            - name: SECUREKEEPER_PASSPHRASE
              valueFrom:
                secretKeyRef: {name: owner, key: passphrase}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/provisioner, readOnly: true}
            - {name: owner, mountPath: /volumes/owner}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: provisioner}
        - name: tmp
          emptyDir: {medium: Memory}
  # A volume and no Secret, because provisioning writes to the folder.
  volumeClaimTemplates:
    - metadata: {name: owner}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
