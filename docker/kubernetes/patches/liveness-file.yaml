apiVersion: apps/v1
kind: Deployment
metadata:
  name: liveness-file
spec:
  minReadySeconds: 10
  template:
    spec:
      containers:
        - name: podsync
          startupProbe:
            exec: {command: [podsync-alive]}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 40
          livenessProbe:
            exec: {command: [podsync-alive]}
            periodSeconds: 15
            timeoutSeconds: 5
            failureThreshold: 3
