# "provision --watch" inside the cluster. It holds the owner's folder and its passphrase, so whoever
# controls the cluster can read all the data. Use it only in a cluster that the owner trusts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: securekeeper
images:
  - {name: securekeeper, newName: registry.example.org/securekeeper, newTag: "1"}
resources:
  - provisioner.yaml
configMapGenerator:
  - name: provisioner
    files: [provision.sh]
