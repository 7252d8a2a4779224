# Without a metrics adapter that serves the queue's age, this keeps minReplicas.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: podsync-feeds
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: podsync-feeds}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: External
      external:
        metric:
          name: podsync_queue_age_seconds
          selector:
            matchLabels: {queue: feeds}
        # Up to 75 s, jobs wait for the shared rate limit, which more workers do not raise.
        target: {type: Value, value: "90"}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 60
      policies:
        - {type: Pods, value: 2, periodSeconds: 120}
    scaleDown:
      stabilizationWindowSeconds: 1800
      policies:
        - {type: Pods, value: 1, periodSeconds: 600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podsync-feeds
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: feeds}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podsync-dispatch
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: dispatch}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podsync-beat
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: beat}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podsync-server
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: server}
