apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-flower
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: flower}
  template:
    metadata:
      labels: {app.kubernetes.io/component: flower}
    spec:
      containers:
        - name: podsync
          args: [runflower, --address=0.0.0.0, --port=5555]
          resources:
            requests: {cpu: 25m, memory: 160Mi}
            limits: {memory: 512Mi}
          ports:
            - {name: http, containerPort: 5555}
          startupProbe:
            httpGet: {path: /healthcheck, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 40
          livenessProbe:
            httpGet: {path: /healthcheck, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata:
  name: podsync-flower
spec:
  selector: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: flower}
  ports:
    - {name: http, port: 5555, targetPort: http}
