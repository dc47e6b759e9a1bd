# Two key services. Once they are unsealed, whoever controls their cluster can read all the data, so
# all members must trust it, and it must not be the replicas'.
# docs/containers.md says what to fill in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: securekeeper
images:
  - {name: securekeeper, newName: registry.example.org/securekeeper-with-git, newTag: "1"}
resources:
  - key-service.yaml
configMapGenerator:
  - name: key-service
    files: [serve.sh, sync.sh]
