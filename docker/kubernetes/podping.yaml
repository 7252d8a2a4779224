apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-podping
spec:
  replicas: 1
  strategy: {type: Recreate} # it resumes at its stored block
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: podping}
  template:
    metadata:
      labels: {app.kubernetes.io/component: podping}
    spec:
      containers:
        - name: podsync
          args: [runpodping]
          resources:
            requests: {cpu: 25m, memory: 128Mi}
            limits: {memory: 512Mi}
