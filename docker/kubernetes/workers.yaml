# scaling.yaml sets the replicas. The memory limit leaves room for several very large feeds at once.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-feeds
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: feeds}
  template:
    metadata:
      labels: {app.kubernetes.io/component: feeds}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: feeds}
      containers:
        - name: podsync
          args: [runworker, --queue=feeds]
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 2Gi}
---
# Its own slots, so that slow feeds never hold up a tick or a webhook.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-dispatch
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: dispatch}
  template:
    metadata:
      labels: {app.kubernetes.io/component: dispatch}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: dispatch}
      containers:
        - name: podsync
          args: [runworker, --queue=dispatch, --queue=push, --concurrency=6]
          resources:
            requests: {cpu: 50m, memory: 160Mi}
            limits: {memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-backfill
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: backfill}
  template:
    metadata:
      labels: {app.kubernetes.io/component: backfill}
    spec:
      containers:
        - name: podsync
          args: [runworker, --queue=backfill, --concurrency=1]
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 1Gi}
