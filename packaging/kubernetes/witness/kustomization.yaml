# Three witnesses. Whoever controls their cluster can roll the history back, so it must be one that
# the owner trusts, and not the one that runs the replicas. docs/containers.md says what to fill in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: securekeeper
images:
  - {name: securekeeper, newName: registry.example.org/securekeeper, newTag: "1"}
resources:
  - witness.yaml
configMapGenerator:
  - name: witness
    files: [witness.sh]
