# Two beats do no harm, and the ticks go on when a node is lost.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-beat
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: beat}
  template:
    metadata:
      labels: {app.kubernetes.io/component: beat}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: beat}
      containers:
        - name: podsync
          args: [runbeat]
          resources:
            requests: {cpu: 10m, memory: 128Mi}
            limits: {memory: 256Mi}
