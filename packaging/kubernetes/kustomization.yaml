# Three replicas. docs/containers.md says what to fill in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: securekeeper
images:
  - {name: securekeeper, newName: registry.example.org/securekeeper, newTag: "1"}
resources:
  - replicas.yaml
  - network.yaml
configMapGenerator:
  - name: securekeeper
    files: [zoo.cfg, start.sh, sgx_default_qcnl.conf]
# For an image without SGX, remove these two lines.
patches:
  - path: sgx.yaml
