# Only the two that listen get the tokens. The processes that parse feeds do not.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tokens
spec:
  template:
    spec:
      containers:
        - name: podsync
          env:
            - name: PODSYNC_API_TOKEN
              valueFrom:
                secretKeyRef: {name: podsync-tokens, key: PODSYNC_API_TOKEN}
            - name: PODSYNC_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: podsync-tokens, key: PODSYNC_ADMIN_TOKEN}
