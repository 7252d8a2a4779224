# Needs the Secrets podsync, podsync-tokens and podsync-credentials: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: podsync

images:
  - name: podsync
    newTag: 1.0.0

labels:
  - pairs: {app.kubernetes.io/name: podsync}
    includeSelectors: false
    includeTemplates: true

configMapGenerator:
  - name: podsync-settings
    literals:
      - PODSYNC_DISPATCH_ENABLED=true
      - PODSYNC_FEEDS_PER_MINUTE=120
      - PODSYNC_CREDENTIALS_FILE=/etc/podsync/credentials/credentials.json

resources:
  - migrate.yaml
  - workers.yaml
  - beat.yaml
  - podping.yaml
  - server.yaml
  - flower.yaml
  - scaling.yaml
  - network.yaml

patches:
  - path: patches/every-pod.yaml
    target: {kind: Deployment|Job}
  - path: patches/liveness-file.yaml
    target: {kind: Deployment, name: podsync-(feeds|dispatch|backfill|beat|podping)}
  - path: patches/tokens.yaml
    target: {kind: Deployment, name: podsync-(server|flower)}
