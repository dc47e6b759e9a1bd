# Gives each pod its name. The owner and the other replicas must reach a pod before it can be ready.
apiVersion: v1
kind: Service
metadata:
  name: securekeeper
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: securekeeper}
  ports:
    - {name: client, port: 2181}
    - {name: quorum, port: 2888}
    - {name: election, port: 3888}
---
# One address for clients, which leads only to replicas that are ready.
apiVersion: v1
kind: Service
metadata:
  name: securekeeper-client
spec:
  selector: {app.kubernetes.io/name: securekeeper}
  ports:
    - {name: client, port: 2181}
---
# The quorum's ports ask for no credentials, so only replicas may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: securekeeper
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: securekeeper}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: client}, {port: probes}]
    - ports: [{port: quorum}, {port: election}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: securekeeper}
