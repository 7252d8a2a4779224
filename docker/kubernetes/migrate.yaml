# The other pods refuse to start until this has finished, and Kubernetes tries them again.
apiVersion: batch/v1
kind: Job
metadata:
  name: podsync-migrate
spec:
  backoffLimit: 6 # an interrupted run resumes
  ttlSecondsAfterFinished: 600 # a Job cannot be changed, so the next apply makes a new one
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: podsync
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
