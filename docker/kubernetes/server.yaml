apiVersion: apps/v1
kind: Deployment
metadata:
  name: podsync-server
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/component: server}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: server}
      containers:
        - name: podsync
          args: [runserver, "0.0.0.0:8000"]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 40
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5} # until the Service has stopped sending requests here
---
apiVersion: v1
kind: Service
metadata:
  name: podsync-server
spec:
  selector: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: server}
  ports:
    - {name: http, port: 8000, targetPort: http}
